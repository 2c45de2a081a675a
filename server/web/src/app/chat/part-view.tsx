import { useState } from "preact/hooks";
import type { ArenaSession } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { Markdown } from "../markdown/markdown.js";
import { openFile } from "../state/layout.js";
import type { CompactionPart, Part } from "../transcript/model.js";
import { memo } from "../ui/components.js";
import { Icon } from "../ui/icon.js";
import { Widget } from "../ui/widget.js";
import { PromptView } from "./prompt-view.js";
import { ToolCard } from "./tool-card.js";

interface Props {
  part: Part;
  session: ArenaSession;
  streaming: boolean;
}

export const PartView = memo(({ part, session, streaming }: Props) => {
  switch (part.kind) {
    case "text":
      return <Markdown text={part.text} streaming={streaming} />;
    case "reasoning":
      return <Folded label={t().reasoning} text={part.text} streaming={streaming} />;
    case "message":
      return <PromptView prompt={part.prompt} attachments={part.attachments} />;
    case "compaction":
      return <Compaction outcome={part.outcome} />;
    case "tool":
      return <ToolCard tool={part} session={session} />;
    case "widget":
      if (!part.closed) return <Widget session={session} widgetId={part.widgetId} />;
      return (
        <p class="aside">
          <Icon name="widgets" />
          {t().widgetClosed(part.title)}
        </p>
      );
    case "file":
      return (
        <button
          type="button"
          class="file-card"
          aria-label={t().openFile(part.path)}
          onClick={() => openFile(part.path)}
        >
          <Icon name="file" />
          <span class="ellipsis">{part.path}</span>
          <Icon name="chevron" />
        </button>
      );
  }
});

function Compaction({ outcome }: Pick<CompactionPart, "outcome">) {
  if (outcome && !outcome.error) return <Folded label={t().compacted} text={outcome.summary ?? ""} />;
  return (
    <p class="aside" role="status">
      <Icon name={outcome ? "alert" : "spinner"} />
      {outcome?.error ? `${t().compactionFailed} ${outcome.error.message}` : t().compacting}
    </p>
  );
}

function Folded({ label, text, streaming }: { label: string; text: string; streaming?: boolean }) {
  const [open, setOpen] = useState(false);
  return (
    <div class="reasoning">
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name="chevron" />
        {label}
      </button>
      {open && <Markdown text={text} streaming={streaming} />}
    </div>
  );
}
