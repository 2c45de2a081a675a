import { useState } from "preact/hooks";
import type { ArenaOrigin } from "../../../sdk/index.js";
import { t } from "../../i18n/index.js";
import { Revealed } from "../../requests/revealed.js";
import { Facts } from "../../ui/facts.js";
import { formatTime, formatValue } from "../../ui/format.js";
import { at, usePoll } from "../api.js";
import { Field, Form } from "../controls.js";
import { Badge, FoldRow, Loaded, Rows, Text } from "../parts.js";
import { w } from "../words/index.js";

interface Entry {
  position: number;
  time: string;
  sessionId: string;
  name: string;
  params: unknown;
  origin: ArenaOrigin;
  user?: string;
  decision?: { effect: string; rule?: string; reason?: string };
  answeredBy?: string;
  outcome: string;
  durationMs: number;
}

export interface Trail {
  entries: Entry[];
  nextCursor?: string;
}

export function Audit() {
  const [{ search, cursors }, show] = useState({ search: "", cursors: [] as string[] });
  const trail = usePoll<Trail>(at`audit?order=newest&search=${search}&cursor=${cursors.at(-1) ?? ""}`);
  const next = trail.value?.nextCursor;
  const turn = (label: string, to?: string[]) => (
    <button type="button" class="button small" aria-disabled={!to} onClick={() => to && show({ search, cursors: to })}>
      {label}
    </button>
  );
  return (
    <>
      <Form inline submit={w().search} onSubmit={async ({ search = "" }) => show({ search, cursors: [] })}>
        <Field name="search" label={w().searchAudit} />
      </Form>
      <div class="card stack">
        <Loaded of={trail}>{({ entries }) => <AuditRows entries={entries} />}</Loaded>
      </div>
      <div class="actions">
        {turn(w().newer, cursors.length > 0 ? cursors.slice(0, -1) : undefined)}
        {turn(w().older, next ? [...cursors, next] : undefined)}
      </div>
    </>
  );
}

/** The argument that says most about a call. */
function gist(params: unknown): string {
  const all: Record<string, unknown> = Object(params);
  return String([all.command, all.path, ...Object.values(all)].find((value) => typeof value === "string") ?? "");
}

export function AuditRows({ entries }: { entries: Entry[] }) {
  return (
    <Rows of={entries} empty={w().noCalls}>
      {({ position, time, sessionId, name, params, origin, user, decision, answeredBy, outcome, durationMs }) => (
        <FoldRow
          key={position}
          name={name}
          about={
            <>
              <small class="grow ellipsis gist">{gist(params).slice(0, 200)}</small>
              <Badge tone={outcome === "success" ? "success" : "danger"}>{w().outcomes[outcome] ?? outcome}</Badge>
              <small>{formatTime(time)}</small>
            </>
          }
        >
          <Facts
            facts={[
              [t().askedBy, [t().origins[origin.kind] ?? origin.kind, origin.id, user].filter(Boolean).join(" · ")],
              [t().rule, decision?.rule],
              [t().reason, decision?.reason],
              [t().answeredBy, answeredBy],
              [t().duration, `${Math.round(durationMs)} ms`],
              [w().session, sessionId],
            ]}
          />
          <Text label={`${t().arguments} ${position}`}>
            <Revealed text={formatValue(params)} />
          </Text>
        </FoldRow>
      )}
    </Rows>
  );
}
