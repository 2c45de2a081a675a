import { useState } from "preact/hooks";
import type { ArenaSession } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { Markdown } from "../markdown/markdown.js";
import { openFile } from "../state/layout.js";
import type { Part } from "../transcript/model.js";
import { memo } from "../ui/components.js";
import { Icon } from "../ui/icon.js";
import { Widget } from "../ui/widget.js";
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
      return <Reasoning text={part.text} streaming={streaming} />;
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

function Reasoning({ text, streaming }: { text: string; streaming: boolean }) {
  const [open, setOpen] = useState(false);
  return (
    <div class="reasoning">
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name="chevron" />
        {t().reasoning}
      </button>
      {open && <Markdown text={text} streaming={streaming} />}
    </div>
  );
}
