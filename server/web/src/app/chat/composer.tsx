import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ArenaSession } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { IconButton } from "../ui/buttons.js";
import { formatSize } from "../ui/format.js";
import { isComposing, useAction } from "../ui/hooks.js";
import { Icon } from "../ui/icon.js";
import { ErrorNote } from "../ui/notes.js";
import type { Draft } from "./draft.js";

interface Props {
  draft: Draft;
  session: ArenaSession | undefined;
  running: boolean;
  input: RefObject<HTMLTextAreaElement | null>;
}

export const hasKeyboard = () => matchMedia("(hover: hover), (pointer: none)").matches;

export function Composer({ draft, session, running, input }: Props) {
  const picker = useRef<HTMLInputElement>(null);
  const stopping = useAction();
  const [text, files, sending] = [draft.text.value, draft.files.value, draft.sending.value];
  const isEmpty = !text.trim() && files.length === 0;

  // biome-ignore lint/correctness/useExhaustiveDependencies: the height follows the text
  useLayoutEffect(() => {
    const area = input.current;
    if (!area) return;
    area.style.height = "auto";
    area.style.height = `${area.scrollHeight}px`;
  }, [text]);

  const submit = (event: Event, later = false) => {
    event.preventDefault();
    void draft.send(session, running ? (later ? "followUp" : "steer") : "send");
  };
  // Stop takes the place of Send, so the second click of a double click does not count.
  const stop = ({ detail }: MouseEvent) => detail < 2 && stopping.run(async () => session?.cancel());
  const onKeyDown = (event: KeyboardEvent) => {
    // A touch keyboard has no Shift+Enter, so there Enter starts a line.
    const sends = event.ctrlKey || event.metaKey || (!event.shiftKey && hasKeyboard());
    if (event.key === "Enter" && sends && !isComposing(event)) submit(event, event.altKey);
  };
  const onPaste = (event: ClipboardEvent) => {
    const data = event.clipboardData;
    // Office programs put a picture of the copied text beside the text itself.
    if (!data?.files.length || (data.types.includes("text/html") && data.getData("text/plain"))) return;
    event.preventDefault();
    draft.attach([...data.files]);
  };
  const onPick = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    draft.attach([...(currentTarget.files ?? [])]);
    currentTarget.value = "";
  };

  return (
    <>
      <ErrorNote error={draft.error.value ?? (running && stopping.error)} />
      <form class="composer" onSubmit={submit}>
        {files.length > 0 && (
          <ul class="chips" aria-label={t().attachments}>
            {files.map((file) => (
              <li key={file} class="chip">
                <Icon name={sending ? "spinner" : "file"} />
                <span class="ellipsis">{file.name}</span>
                <small>{formatSize(file.size)}</small>
                <IconButton icon="close" label={t().remove(file.name)} onClick={() => draft.detach(file)} />
              </li>
            ))}
          </ul>
        )}
        <input type="file" ref={picker} multiple hidden onChange={onPick} />
        <IconButton icon="attach" label={t().attach} onClick={() => picker.current?.click()} />
        <textarea
          ref={input}
          rows={1}
          dir="auto"
          aria-label={t().message}
          placeholder={running ? t().steerPlaceholder : t().messagePlaceholder}
          value={text}
          onInput={(event) => draft.write(event.currentTarget.value)}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
        />
        {running ? (
          <button type="button" class="send" aria-label={t().stop} onClick={stop}>
            <Icon name="stop" />
          </button>
        ) : (
          <button type="submit" class="send" aria-label={t().send} aria-disabled={sending || isEmpty}>
            <Icon name={sending ? "spinner" : "up"} />
          </button>
        )}
        {running && !isEmpty && (
          <div class="actions">
            <button
              type="button"
              class="button small"
              title={t().followUpHint}
              onClick={(event) => submit(event, true)}
            >
              {t().followUp}
            </button>
            <button type="submit" class="button small primary" title={t().steerHint}>
              {t().steer}
            </button>
          </div>
        )}
      </form>
    </>
  );
}
