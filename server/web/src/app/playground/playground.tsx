import { useState } from "preact/hooks";
import type { ArenaObject, ArenaTool, ArenaToolResult } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { Requests } from "../requests/requests.js";
import { Page } from "../shell/page.js";
import { announce } from "../state/announcer.js";
import { LiveSession } from "../state/live-session.js";
import { joinPlayground } from "../state/server.js";
import { useLoad } from "../ui/hooks.js";
import { Icon } from "../ui/icon.js";
import { ErrorNote, Loading } from "../ui/notes.js";
import { useWidgets, Widget } from "../ui/widget.js";
import { Result } from "./result.js";
import { ToolForm } from "./tool-form.js";

async function open() {
  const session = await joinPlayground();
  const tools = (await session.getTools()).filter((tool) => !tool.hints?.widgetOnly);
  return { tools, live: new LiveSession(session) };
}

export function Playground() {
  const { value, error, reload } = useLoad("playground", open, { dispose: ({ live }) => live.close() });
  return (
    <Page title={t().playground} live={value?.live}>
      <div class="scroller">
        <div class="column stack playground">
          <p class="hint">{t().playgroundHint}</p>
          <ErrorNote error={error ?? value?.live.refusal.value} onRetry={reload} />
          {value ? <Workbench {...value} /> : !error && <Loading />}
        </div>
      </div>
      <div class="dock column">{value && <Requests live={value.live} />}</div>
    </Page>
  );
}

interface Run {
  name: string;
  /** The widgets from before the run, whose diffs and output belong to other runs. */
  before: Set<string>;
  result?: ArenaToolResult;
  error?: unknown;
}

function Workbench({ live, tools }: { live: LiveSession; tools: ArenaTool[] }) {
  const { session } = live;
  const [name, setName] = useState(tools[0]?.name);
  const [run, setRun] = useState<Run>();
  const widgets = useWidgets(session).filter(
    ({ automatic, widgetId }) => !automatic || run?.before.has(widgetId) === false,
  );
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) return <p>{t().noTools}</p>;

  const start = async (params: ArenaObject) => {
    const started: Run = { name: tool.name, before: new Set(session.widgets.list().map(({ widgetId }) => widgetId)) };
    const finish = (ending: Partial<Run>) => setRun((now) => (now === started ? { ...started, ...ending } : now));
    setRun(started);
    try {
      const result = await session.callTool(tool.name, params);
      finish({ result });
      announce(`${tool.name}: ${t().toolStatus[result.success ? "done" : "failed"]}`);
    } catch (error) {
      finish({ error });
    }
  };
  return (
    <>
      <label class="stack-label">
        {t().tool}
        <select
          class="field"
          aria-label={t().tool}
          value={name}
          onChange={(event) => setName(event.currentTarget.value)}
        >
          {tools.map((option) => (
            <option key={option.name}>{option.name}</option>
          ))}
        </select>
      </label>
      <ToolForm key={tool.name} tool={tool} onRun={start} />
      <ErrorNote error={run?.error} />
      {run?.result && <Result name={run.name} result={run.result} />}
      {run && !run.result && !run.error && (
        <p class="loading">
          <Icon name="spinner" />
          {run.name} · {t().toolStatus[live.requests.value.length > 0 ? "waiting" : "running"]}
        </p>
      )}
      {widgets.length > 0 && (
        <section class="stack" aria-label={t().widgets}>
          {widgets.toReversed().map(({ widgetId }) => (
            <Widget key={widgetId} session={session} widgetId={widgetId} />
          ))}
        </section>
      )}
    </>
  );
}
