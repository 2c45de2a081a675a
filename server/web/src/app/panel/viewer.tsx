import { useState } from "preact/hooks";
import type { ArenaSession } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { CodeBlock } from "../markdown/code-block.js";
import { Markdown } from "../markdown/markdown.js";
import type { LiveSession } from "../state/live-session.js";
import { IconButton } from "../ui/buttons.js";
import { baseName, extension, formatSize } from "../ui/format.js";
import { useAction, useLoad } from "../ui/hooks.js";
import { ErrorNote, Loading } from "../ui/notes.js";
import { type FileKind, kindOf, readText, readVersion, saveFile, textLimit } from "./file-content.js";

/** A workspace file. It is drawn again when it changes, and otherwise left playing or scrolled as it is. */
export function Viewer({ live, path }: { live: LiveSession; path: string }) {
  const { session } = live;
  const [source, setSource] = useState(false);
  const [reloads, setReloads] = useState(0);
  const saving = useAction();
  const version = useLoad(path, (signal) => readVersion(session, path, signal), {
    version: `${live.activity.value} ${reloads}`,
  });
  const ownKind = kindOf(path);
  const kind = source ? "text" : ownKind;
  const Content = kind === "text" || kind === "markdown" ? Text : Media;
  return (
    <div class="viewer">
      <div class="toolbar">
        {(ownKind === "html" || ownKind === "markdown") && (
          <fieldset class="segmented" aria-label={t().view}>
            <button type="button" aria-pressed={!source} onClick={() => setSource(false)}>
              {t().preview}
            </button>
            <button type="button" aria-pressed={source} onClick={() => setSource(true)}>
              {t().source}
            </button>
          </fieldset>
        )}
        <IconButton icon="refresh" label={t().reload} onClick={() => setReloads(reloads + 1)} />
        <IconButton icon="download" label={t().download} onClick={() => saving.run(() => saveFile(session, path))} />
      </div>
      <ErrorNote error={saving.error ?? version.error} />
      {version.value && <Content key={`${version.value} ${reloads}`} session={session} path={path} kind={kind} />}
    </div>
  );
}

interface ContentProps {
  session: ArenaSession;
  path: string;
  kind: FileKind;
}

function Text({ session, path, kind }: ContentProps) {
  const { value, error, reload } = useLoad(path, (signal) => readText(session, path, signal));
  if (!value) return error ? <ErrorNote error={error} onRetry={reload} /> : <Loading />;
  if (value.text === undefined) return <p class="hint centred">{t().noPreview}</p>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it
    <div class="panel-body stack" tabIndex={0}>
      {value.cut && <p class="caution">{t().fileCut(formatSize(textLimit))}</p>}
      {kind === "markdown" ? (
        <Markdown text={value.text} folder={path.slice(0, -baseName(path).length)} />
      ) : (
        <CodeBlock code={value.text} language={extension(path)} />
      )}
    </div>
  );
}

function Media({ session, path, kind }: ContentProps) {
  const { value: url, error, reload } = useLoad(path, (signal) => session.previewUrl(path, signal));
  const [failed, setFailed] = useState(false);
  if (!url) return error ? <ErrorNote error={error} onRetry={reload} /> : <Loading />;
  if (failed) return <p class="hint centred">{t().noPreview}</p>;
  if (kind === "html") return <iframe title={path} src={url} sandbox="allow-scripts" />;
  // Browsers show no PDF in a sandbox. The server's content type keeps this frame from being anything else.
  if (kind === "pdf") return <iframe title={path} src={`${url}#navpanes=0&view=FitH`} />;
  const media = { src: url, onError: () => setFailed(true) };
  const Player = kind === "audio" ? "audio" : "video";
  return (
    <div class="media centred">
      {kind === "image" ? <img alt={path} {...media} /> : <Player controls aria-label={path} {...media} />}
    </div>
  );
}
