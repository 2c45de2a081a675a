import { useRef, useState } from "preact/hooks";
import { t } from "../../i18n/index.js";
import { announce } from "../../state/announcer.js";
import { CopyButton } from "../../ui/buttons.js";
import { useAction, useLoad } from "../../ui/hooks.js";
import { ErrorNote } from "../../ui/notes.js";
import { callTool, hasCode } from "../api.js";
import { DialogButton } from "../controls.js";
import { Badge, Fold, Loaded, Text, Warning } from "../parts.js";
import { parameter, type Workspace } from "../place.js";
import { w } from "../words/index.js";

/** A file as it was read. One that does not exist yet is editable, and has no hash. */
interface Version {
  content?: string;
  hash?: string;
  editable?: boolean;
  byteOrderMark?: string;
}

interface Draft {
  base: Version;
  text: string;
}

/** Unsaved work, by workspace and path. It outlives a visit to another page. */
const drafts = new Map<string, Draft>();
addEventListener("beforeunload", (event) => drafts.size > 0 && event.preventDefault());

const asTyped = (content = "") => content.replace(/\r\n?/g, "\n");

/** A text area knows only line feeds. Lines before and after the edit keep their ends, and others get the usual one. */
function withLineEnds(text: string, original = ""): string {
  const split = (content: string) => content.match(/[^\r\n]*(\r\n?|\n)|[^\r\n]+/g) ?? [];
  const [before, after] = [split(original), split(text)];
  const usual = before.filter((line) => line.endsWith("\r\n")).length * 2 >= Math.max(1, before.length) ? "\r\n" : "\n";
  const shared = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shared && asTyped(before[head]) === after[head]) head++;
  while (head + tail < shared && asTyped(before.at(-1 - tail)) === after.at(-1 - tail)) tail++;
  const edited = after.slice(head, after.length - tail).map((line) => line.replace("\n", usual));
  return [...before.slice(0, head), ...edited, ...before.slice(before.length - tail)].join("");
}

interface Props {
  workspace: Workspace;
  path: string;
}

async function read({ workspace, path }: Props, mayBeAbsent: boolean, signal?: AbortSignal): Promise<Version> {
  try {
    return await callTool<Version>(workspace.id, "read_file", { path, hash: true }, signal);
  } catch (error) {
    if (mayBeAbsent && hasCode(error, "not_found")) return { content: "", editable: true };
    throw error;
  }
}

const keyOf = ({ workspace, path }: Props) => `${workspace.id}/${path}`;

export function Editor(props: Props) {
  const loaded = useLoad(
    props.path,
    async (signal) => drafts.get(keyOf(props))?.base ?? read(props, Boolean(parameter("new")), signal),
  );
  return <Loaded of={loaded}>{(first) => <Editing {...props} first={first} />}</Loaded>;
}

function Editing({ first, ...props }: Props & { first: Version }) {
  const { workspace, path } = props;
  const [{ base, text }, setDraft] = useState(
    drafts.get(keyOf(props)) ?? { base: first, text: asTyped(first.content) },
  );
  /** What someone else has made of the file meanwhile. */
  const [theirs, setTheirs] = useState<Version>();
  const { busy, error, run } = useAction();
  const typed = useRef(text); // Typing goes on during a save.
  const update = (draft: Draft) => {
    typed.current = draft.text;
    setDraft(draft);
    if (draft.text === asTyped(draft.base.content)) drafts.delete(keyOf(props));
    else drafts.set(keyOf(props), draft);
  };
  const save = async (over: Version) => {
    if (!over.hash) {
      const now = await read(props, true);
      if (now.hash || !now.editable) return setTheirs(now);
    }
    const content = withLineEnds(text, base.content);
    const params = { path, content: (base.byteOrderMark ?? "") + content, expected_hash: over.hash };
    try {
      const { hash } = await callTool<Version>(workspace.id, "write_file", params);
      // A new file's hash comes from reading it, and counts only if that is still this text.
      const saved = hash ? { ...base, content, hash } : await read(props, true);
      update({ base: saved.content === content ? saved : { ...base, content }, text: typed.current });
      setTheirs(undefined);
      announce(w().saved);
    } catch (error) {
      if (!over.hash || !(hasCode(error, "conflict") || hasCode(error, "not_found"))) throw error;
      setTheirs(await read(props, true));
    }
  };
  const adopt = (version: Version) => {
    update({ base: version, text: asTyped(version.content) });
    setTheirs(undefined);
  };

  if (base.content === undefined) return <p class="card empty">{w().notText}</p>;
  const canEdit = base.editable && workspace.trusted;
  const isSaved = Boolean(base.hash) && text === asTyped(base.content);
  const saveEdits = () => canEdit && !isSaved && run(() => save(base));
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    void saveEdits();
  };
  return (
    <div class="card stack">
      <div class="line">
        <span class="spacer">
          <Badge tone={canEdit && !isSaved ? "warning" : undefined}>
            {!canEdit ? t().readOnly : isSaved ? w().saved : w().unsaved}
          </Badge>
        </span>
        <CopyButton text={text} label={w().copyText} />
        {canEdit && !isSaved && (
          <DialogButton label={w().discard} danger action={async () => adopt(theirs ?? base)}>
            <p>{w().discardWarning}</p>
          </DialogButton>
        )}
        {canEdit && (
          <button type="button" class="button small primary" aria-disabled={busy || isSaved} onClick={saveEdits}>
            {t().save}
          </button>
        )}
      </div>
      {!base.editable && <Warning>{w().notEditable}</Warning>}
      <ErrorNote error={error ?? (theirs && w().stale)} />
      {theirs && (
        <>
          <Fold summary={w().theirVersion}>
            <Text label={w().theirVersion}>{theirs.content ?? w().notText}</Text>
          </Fold>
          <div class="actions">
            <button type="button" class="button small" onClick={() => run(() => save(theirs))}>
              {w().overwrite}
            </button>
          </div>
        </>
      )}
      <textarea
        class="field editor"
        aria-label={path}
        value={text}
        readOnly={!canEdit}
        spellcheck={false}
        autocapitalize="off"
        onInput={(event) => update({ base, text: event.currentTarget.value })}
        onKeyDown={onKeyDown}
      />
    </div>
  );
}
