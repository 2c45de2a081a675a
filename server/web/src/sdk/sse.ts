export interface Frame {
  id?: string;
  data: string;
}

/** Reads server-sent events. A frame that the end of the stream cuts short is dropped, to come again on reconnecting. */
export async function* readFrames(body: ReadableStream<Uint8Array>): AsyncGenerator<Frame> {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  // Only new text is searched for line ends, so a frame of many megabytes costs linear time.
  let unfinished = "";
  let afterCarriageReturn = false;
  let id: string | undefined;
  let data: string[] = [];
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const text = decoder.decode(chunk.value, { stream: true });
      if (text === "") continue;
      const lines = (afterCarriageReturn && text[0] === "\n" ? text.slice(1) : text).split(/\r\n?|\n/);
      afterCarriageReturn = text.endsWith("\r");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      for (const line of lines) {
        if (line.startsWith("data:")) data.push(line.slice(line[5] === " " ? 6 : 5));
        else if (line.startsWith("id:")) id = line.slice(3).trim();
        else if (line === "") {
          if (data.length > 0) yield { id, data: data.join("\n") };
          id = undefined;
          data = [];
        }
      }
    }
  } finally {
    await reader.cancel().catch(() => {});
  }
}
