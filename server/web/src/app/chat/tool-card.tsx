import { useState } from "preact/hooks";
import type { ArenaSession } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { CodeBlock, ValueBlock } from "../markdown/code-block.js";
import { Revealed } from "../requests/revealed.js";
import { field, type ToolPart, textField } from "../transcript/model.js";
import { FileChip } from "../ui/buttons.js";
import { Icon, type IconName } from "../ui/icon.js";
import { Widget } from "../ui/widget.js";

const icons: Record<ToolPart["status"], IconName> = {
  preparing: "spinner",
  queued: "clock",
  running: "spinner",
  waiting: "clock",
  done: "check",
  failed: "alert",
  stopped: "stop",
};

export function ToolCard({ tool, session }: { tool: ToolPart; session: ArenaSession }) {
  const [open, setOpen] = useState(false);
  const { name, status, input, output, widgetIds } = tool;
  const problem = status === "failed" && textField(output, "message", "error");
  // A presented file has a card of its own.
  const files = name === "present_file" ? [] : tool.files;
  const answers = name === "ask_user" ? answered(tool) : [];
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for form controls
    <div class="tool" role="group" aria-label={t().toolCall(name)} data-status={status}>
      <button type="button" class="tool-head" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name={icons[status]} />
        <span class="tool-name ellipsis">{name}</span>
        <span class="tool-subject ellipsis">
          <Revealed text={subject(input)} />
        </span>
        <span class={status === "done" ? "visually-hidden" : "tool-status"}>{t().toolStatus[status]}</span>
        <Icon name="chevron" />
      </button>
      <div class="tool-body">
        {open && input === undefined && <CodeBlock code={tool.inputText} label={t().input} />}
        {open && input !== undefined && <ValueBlock value={input} label={t().input} />}
        {open && output !== undefined && <ValueBlock value={output} label={t().output} />}
        {problem && <p class="tool-problem">{problem}</p>}
        {answers.map(({ id, question, answer }) => (
          <p key={id} class="tool-answer">
            {question} <strong>{answer}</strong>
          </p>
        ))}
        {widgetIds.map((id) => (
          <Widget key={id} session={session} widgetId={id} />
        ))}
        {files.length > 0 && (
          <div class="chips">
            {files.map((path) => (
              <FileChip key={path} path={path} />
            ))}
          </div>
        )}
      </div>
    </div>
  );
}

function subject(input: unknown): string {
  const text =
    textField(field(input, "props"), "title") || textField(input, "command", "path", "query", "url", "widgetId");
  return text.slice(0, 200);
}

/** The questions of an ask_user call, each with the words of its answer. */
function answered({ input, output }: ToolPart) {
  const list = (value: unknown, name: string): unknown[] => [field(value, name) ?? []].flat();
  const byId = (items: unknown[], id: unknown) => items.find((item) => field(item, "id") === id);
  return list(output, "answers").map((given) => {
    const id = textField(given, "questionId");
    const asked = byId(list(input, "questions"), id);
    const option = byId(list(asked, "options"), field(given, "selectedOptionId"));
    return {
      id,
      question: textField(asked, "question"),
      answer: textField(option, "label") || textField(given, "customResponse"),
    };
  });
}
