import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n/index.js";
import { Icon } from "../ui/icon.js";
import type { Draft } from "./draft.js";

/** Attaches files that are dropped anywhere on the page. */
export function DropZone({ draft }: { draft: Draft }) {
  // Each element under the pointer reports entering and leaving, so they are counted.
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const stop = new AbortController();
    const on = (type: "dragenter" | "dragleave" | "dragover" | "drop", handle: (files: FileList) => void) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event.dataTransfer.files);
      };
      addEventListener(type, listener, { signal: stop.signal });
    };
    on("dragenter", () => setDepth((count) => count + 1));
    on("dragleave", () => setDepth((count) => Math.max(0, count - 1)));
    on("dragover", () => {});
    on("drop", (files) => {
      setDepth(0);
      draft.attach([...files]);
    });
    return () => stop.abort();
  }, [draft]);
  if (depth === 0) return null;
  return (
    <div class="drop-zone">
      <Icon name="attach" />
      {t().dropFiles}
    </div>
  );
}
