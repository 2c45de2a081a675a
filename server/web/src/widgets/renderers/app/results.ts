// Translates between Arena's results and the protocol's.
import type { ArenaObject, ArenaToolResult } from "../../../sdk/index.js";
import type { WidgetApi } from "../../renderer.js";
import { invalid, isObject } from "./channel.js";

/** The text of one content block or of a list of them. No other kind is advertised. */
export function textOf(content: unknown): string {
  const texts = [content ?? []].flat().map((block: unknown) => {
    if (isObject(block) && block.type === "text" && typeof block.text === "string") return block.text;
    return invalid("This host takes only text content");
  });
  return texts.join("\n");
}

/** A result as a `CallToolResult`, which the data of an MCP server's tool already is. */
export function callToolResult({ data, error, structuredContent }: ArenaToolResult, fromServer: boolean): ArenaObject {
  if (fromServer && isObject(data) && Array.isArray(data.content)) return data;
  if (error) return { content: [{ type: "text", text: error.message }], isError: true };
  const texts = structuredContent.content.flatMap((part) => (part.type === "text" ? [part.data.text] : []));
  if (texts.length === 0 && data !== undefined) texts.push(typeof data === "string" ? data : JSON.stringify(data));
  return { content: texts.map((text) => ({ type: "text", text })), ...(isObject(data) && { structuredContent: data }) };
}

/** The data of a call that stands for another MCP request, whose failure is an error and not a result. */
export function dataOf({ data, error }: ArenaToolResult): unknown {
  if (error) throw new Error(error.message);
  return data;
}

/** The first content of a resource of the view's own server. */
export async function readResource(api: WidgetApi, uri: unknown): Promise<unknown> {
  const result = dataOf(await api.callTool("resources/read", { uri }));
  return isObject(result) && Array.isArray(result.contents) ? result.contents[0] : undefined;
}

/** What `ui/update-model-context` tells the model, without the protocol's wrapping. Null takes it back. */
export function modelContext({ content, structuredContent: data }: ArenaObject): unknown {
  if (data !== undefined && !isObject(data)) invalid("structuredContent must be an object");
  const text = textOf(content);
  return text && data ? { text, data } : text || data || null;
}
