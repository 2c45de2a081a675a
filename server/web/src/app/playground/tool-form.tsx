import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ArenaObject, ArenaTool } from "../../sdk/index.js";
import { renderForm } from "../../widgets/index.js";
import { t } from "../i18n/index.js";
import { useAction } from "../ui/hooks.js";
import { ErrorNote } from "../ui/notes.js";

interface Props {
  tool: ArenaTool;
  onRun: (params: ArenaObject) => Promise<void>;
}

/** A tool's arguments, as a form made from its schema or as JSON. Both stay mounted, so switching loses nothing. */
export function ToolForm({ tool, onRun }: Props) {
  const [asJson, setAsJson] = useState(false);
  return (
    <section class="card stack" aria-label={t().arguments}>
      <div class="heading">
        <h2>{tool.name}</h2>
        {tool.source && <span class="badge">{tool.source}</span>}
        {tool.hints?.readOnly === true && <span class="badge">{t().readOnly}</span>}
        {tool.hints?.destructive === true && <span class="badge warning">{t().destructive}</span>}
        <fieldset class="segmented" aria-label={t().view}>
          <button type="button" aria-pressed={!asJson} onClick={() => setAsJson(false)}>
            {t().form}
          </button>
          <button type="button" aria-pressed={asJson} onClick={() => setAsJson(true)}>
            JSON
          </button>
        </fieldset>
      </div>
      <Description text={tool.description ?? ""} />
      <div hidden={asJson}>
        <SchemaForm tool={tool} onRun={onRun} />
      </div>
      <div hidden={!asJson}>
        <JsonForm onRun={onRun} />
      </div>
    </section>
  );
}

/** A description is written for a model and can be long, so all but its first sentence is folded. */
function Description({ text }: { text: string }) {
  const [, first, rest] = text.match(/^(.+?(?:\.\s|。|\n))(.+)$/s) ?? [];
  if (!rest) return <p class="hint">{text}</p>;
  return (
    <details class="hint description">
      <summary>{first}</summary>
      <p class="verbatim">{rest}</p>
    </details>
  );
}

function SchemaForm({ tool, onRun }: Props) {
  const container = useRef<HTMLDivElement>(null);
  const typed = useRef<ArenaObject | undefined>(undefined);
  const submitLabel = t().run;
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a change of language is worth drawing the form again
  useLayoutEffect(() => {
    const onInput = (values: ArenaObject) => {
      typed.current = values;
    };
    const options = { values: typed.current, submitLabel, onInput, onSubmit: onRun };
    if (container.current) renderForm(container.current, tool.parameters ?? {}, options);
  }, [submitLabel]);
  return <div ref={container} />;
}

function JsonForm({ onRun }: Pick<Props, "onRun">) {
  const [text, setText] = useState("{}");
  const { busy, error, run } = useAction();
  const submit = (event: Event) => {
    event.preventDefault();
    void run(async () => {
      const params = JSON.parse(text);
      if (typeof params !== "object" || params === null || Array.isArray(params)) throw new Error(t().notAnObject);
      await onRun(params);
    });
  };
  return (
    <form class="stack" onSubmit={submit}>
      <textarea
        class="field json-field"
        rows={6}
        spellcheck={false}
        aria-label={t().argumentsJson}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <ErrorNote error={error} />
      <div>
        <button type="submit" class="button primary" aria-disabled={busy}>
          {t().run}
        </button>
      </div>
    </form>
  );
}
