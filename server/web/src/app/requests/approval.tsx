import type { ArenaDecision, ArenaInputRequest } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { Facts } from "../ui/facts.js";
import { formatTime, formatValue } from "../ui/format.js";
import { useAction } from "../ui/hooks.js";
import { Icon } from "../ui/icon.js";
import { ErrorNote } from "../ui/notes.js";
import { hasHidden, Revealed } from "./revealed.js";

interface Props {
  request: ArenaInputRequest;
  approval: NonNullable<ArenaInputRequest["approval"]>;
  /** Shown before the others. */
  facts?: Array<[name: string, value: string]>;
  onDecide: (decision: ArenaDecision) => Promise<void>;
}

const commandTools = ["bash", "run_command", "start_terminal", "write_terminal"];

/** Nothing is cut or folded, and the buttons come last: to reach them is to pass all that would run. */
export function Approval({ request: { toolName, origin }, approval, facts = [], onDecide }: Props) {
  const { params, rule, reason, expiresAt } = approval;
  const { busy, error, run } = useAction();
  const isObject = typeof params === "object" && params !== null && !Array.isArray(params);
  const values = Object.entries(isObject ? params : { [t().input]: params }).map(([name, value]) => ({
    name,
    text: formatValue(value),
  }));
  const reach = (["network", "unsandboxed"] as const).filter(
    (name) => commandTools.includes(toolName) && Object(params)[name] === true,
  );
  const kind = t().origins[origin.kind] ?? origin.kind;
  const asker = origin.id && origin.kind !== "model" ? `${kind} · ${origin.id}` : kind;
  const decide = (decision: ArenaDecision) => ({
    "aria-disabled": busy,
    // The second click of a double click would land on the next approval, unread.
    onClick: ({ detail }: MouseEvent) => detail < 2 && run(() => onDecide(decision)),
  });
  return (
    <section class="request approval" aria-label={t().approvalFor(toolName)}>
      <h2>
        <Icon name="shield" />
        {t().approvalNeeded}
        <code>
          <Revealed text={toolName} />
        </code>
      </h2>
      {values.length > 0 && (
        <dl class="arguments">
          {values.map(({ name, text }) => (
            <div key={name}>
              <dt>
                <Revealed text={name} />
              </dt>
              <dd>
                <Revealed text={text} />
              </dd>
            </div>
          ))}
        </dl>
      )}
      {values.some(({ name, text }) => hasHidden(name + text)) && <p class="caution">{t().hiddenCharacters}</p>}
      {reach.length > 0 && (
        <div class="note warning">
          <Icon name="alert" />
          <p>
            <strong>{t().beyondSandbox}</strong>
            {reach.map((name) => `\n${t().reach[name]}`)}
          </p>
        </div>
      )}
      <Facts
        facts={[
          ...facts,
          [t().askedBy, <Revealed key="asker" text={asker} />],
          [t().rule, rule],
          [t().reason, reason && <Revealed key="reason" text={reason} />],
          [t().expires, expiresAt && formatTime(expiresAt)],
        ]}
      />
      <ErrorNote error={error} />
      <div class="actions">
        <button type="button" class="button" {...decide("deny")}>
          {t().deny}
        </button>
        <button type="button" class="button" title={t().alwaysHint} {...decide("always")}>
          {t().always}
        </button>
        <button type="button" class="button primary" {...decide("allow")}>
          {t().allow}
        </button>
      </div>
    </section>
  );
}
