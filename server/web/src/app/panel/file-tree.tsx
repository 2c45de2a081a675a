import { useId, useState } from "preact/hooks";
import type { ArenaFileEntry } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { openFile } from "../state/layout.js";
import type { LiveSession } from "../state/live-session.js";
import { formatSize } from "../ui/format.js";
import { useLoad } from "../ui/hooks.js";
import { Icon } from "../ui/icon.js";
import { ErrorNote, Loading } from "../ui/notes.js";

/** A folder of the workspace. Those below it are fetched as they are opened. */
export function FileTree({ live, path = "" }: { live: LiveSession; path?: string }) {
  const { value, error, reload } = useLoad(path, (signal) => live.session.listFiles(path, signal), {
    version: live.activity.value,
  });
  if (!value) return error ? <ErrorNote error={error} onRetry={reload} /> : <Loading />;
  if (value.entries.length === 0) return <p class="hint empty">{path ? t().emptyFolder : t().noFiles}</p>;
  return (
    <ul class="rows">
      {value.entries.map((entry) => (
        <Entry key={entry.path} live={live} entry={entry} />
      ))}
      {value.truncated && <li class="hint empty">{t().folderCut}</li>}
    </ul>
  );
}

function Entry({ live, entry: { name, path, kind, size } }: { live: LiveSession; entry: ArenaFileEntry }) {
  const [open, setOpen] = useState(false);
  const sizeId = useId();
  if (kind === "file") {
    return (
      <li>
        <button type="button" class="row" aria-describedby={sizeId} onClick={() => openFile(path)}>
          <Icon name="file" />
          <span class="ellipsis">{name}</span>
          <small id={sizeId} aria-hidden="true">
            {formatSize(size)}
          </small>
        </button>
      </li>
    );
  }
  return (
    <li>
      <button type="button" class="row" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name="folder" />
        <span class="ellipsis">{name}</span>
        <Icon name="chevron" />
      </button>
      {open && <FileTree live={live} path={path} />}
    </li>
  );
}
