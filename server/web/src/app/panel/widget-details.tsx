import type { ComponentChildren } from "preact";
import type { ArenaWidget, ArenaWidgetInspection } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { ValueBlock } from "../markdown/code-block.js";
import type { LiveSession } from "../state/live-session.js";
import { Facts } from "../ui/facts.js";
import { formatTime } from "../ui/format.js";
import { useAction, useLoad } from "../ui/hooks.js";
import { Icon } from "../ui/icon.js";
import { ErrorNote } from "../ui/notes.js";

export function WidgetDetails({ live, widget }: { live: LiveSession; widget: ArenaWidget }) {
  const { widgetId, grant, suspended, context } = widget;
  const store = live.session.widgets;
  const action = useAction();
  const { value, error, reload } = useLoad(widgetId, (signal) => store.inspect(widgetId, signal), {
    version: `${live.activity.value} ${widget.automatic ? "" : widget.revision}`,
  });
  const tools = grant.tools ?? [];
  return (
    <div class="details">
      <Facts
        facts={[
          [t().type, widget.widgetType],
          [t().revision, String(widget.revision)],
          [t().status, suspended ? t().suspended : t().active],
          [t().mountedBy, widget.toolCallId],
        ]}
      />
      <ErrorNote error={action.error} />
      <ErrorNote error={error} onRetry={reload} />
      {suspended && (
        <div class="note warning">
          <Icon name="alert" />
          <p>{suspended}</p>
          <button type="button" class="button small" onClick={() => action.run(() => store.resume(widgetId))}>
            {t().resume}
          </button>
        </div>
      )}
      <Section title={t().grant} empty={!grant.revoked && tools.length === 0 && t().noGrant}>
        {grant.revoked && <p class="caution">{t().grantRevoked}</p>}
        {tools.map(({ name, arguments: limits }) => (
          <Entry key={name} title={name} note={limits ? t().limitedArguments : t().anyArguments}>
            {limits && <ValueBlock value={limits} label={t().argumentLimits} />}
          </Entry>
        ))}
        {!grant.revoked && tools.length > 0 && (
          <div class="actions">
            <p class="hint">{grant.expiresAt ? `${t().expires} ${formatTime(grant.expiresAt)}` : t().untilClosed}</p>
            <button type="button" class="button small" onClick={() => action.run(() => store.revoke(widgetId))}>
              {t().revoke}
            </button>
          </div>
        )}
      </Section>
      {value && <History inspection={value} />}
      <Section title={t().context} empty={context == null && t().noContext}>
        <ValueBlock value={context} label="" />
      </Section>
      <Section title={t().state} empty={Object.keys(widget.state).length === 0 && t().noState}>
        <ValueBlock value={widget.state} label="" />
      </Section>
    </div>
  );
}

function History({ inspection: { calls, told } }: { inspection: ArenaWidgetInspection }) {
  return (
    <>
      <Section title={t().calls} empty={calls.length === 0 && t().noCalls}>
        {calls.map(({ time, name, params, outcome, rule, answeredBy, durationMs }) => (
          <Entry key={time + name} title={name} note={`${outcome} · ${formatTime(time)}`}>
            <Facts
              facts={[
                [t().rule, rule],
                [t().answeredBy, answeredBy],
                [t().duration, `${Math.round(durationMs)} ms`],
              ]}
            />
            <ValueBlock value={params} label={t().input} />
          </Entry>
        ))}
      </Section>
      <Section title={t().told} empty={told.length === 0 && t().nothingTold}>
        {told.map(({ time, messageId, step, revision, context }) => (
          <ValueBlock
            key={`${messageId} ${step}`}
            value={context}
            label={`${t().toldAt(revision, step)} · ${formatTime(time)}`}
          />
        ))}
      </Section>
    </>
  );
}

function Section({ title, empty, children }: { title: string; empty: string | false; children: ComponentChildren }) {
  return (
    <section class="stack" aria-label={title}>
      <h3>{title}</h3>
      {empty ? <p class="hint">{empty}</p> : children}
    </section>
  );
}

function Entry({ title, note, children }: { title: string; note: string; children: ComponentChildren }) {
  return (
    <details class="record">
      <summary class="row">
        <code class="ellipsis">{title}</code>
        <small>{note}</small>
        <Icon name="chevron" />
      </summary>
      <div class="stack">{children}</div>
    </details>
  );
}
