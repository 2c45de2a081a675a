import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { ArenaOrigin, ArenaQuestion } from "../../../sdk/index.js";
import { Approval } from "../../requests/approval.js";
import { Questions } from "../../requests/questions.js";
import { at, change, type Polled, usePoll } from "../api.js";
import { Loaded } from "../parts.js";
import { w } from "../words/index.js";

interface Request {
  sessionId: string;
  requestId: string;
  callId: string;
  name: string;
  origin: ArenaOrigin;
  questions: ArenaQuestion[];
  workspace?: string;
  approval?: { params: unknown; decision: { rule: string; reason: string }; expires: string };
}

export const waiting = signal<Polled<{ requests: Request[] }>>({});

/** Keeps `waiting` current, in a hidden tab too: its title counts them. */
export function useWaiting(): void {
  const { value, error } = usePoll<{ requests: Request[] }>("requests", 1000, true);
  useEffect(() => {
    waiting.value = { value, error };
  }, [value, error]);
}

export function Approvals() {
  return (
    <Loaded of={waiting.value}>
      {({ requests }) => (requests.length > 0 ? requests.map(card) : <p class="card empty">{w().nothingWaits}</p>)}
    </Loaded>
  );
}

/** What the policy asks about the console's own calls is answered where they were made. */
export function OwnApprovals() {
  const requests = waiting.value.value?.requests ?? [];
  return <>{requests.filter(({ origin }) => origin.kind === "host" && origin.id === "console").map(card)}</>;
}

function card({ sessionId, requestId, callId, name, origin, questions, workspace, approval }: Request) {
  const key = `${sessionId} ${requestId}`;
  const settle = async (verdict: object) => {
    await change("POST", at`sessions/${sessionId}/requests/${requestId}`, verdict);
    document.querySelector("main")?.focus({ preventScroll: true }); // and not the next request's button
  };
  if (!approval) return <Questions key={key} questions={questions} onAnswer={(answers) => settle({ answers })} />;
  return (
    <Approval
      key={key}
      request={{ requestId, toolCallId: callId, toolName: name, origin, questions }}
      approval={{ params: approval.params, ...approval.decision, expiresAt: approval.expires }}
      facts={[workspace ? [w().workspace, workspace] : [w().session, sessionId]]}
      onDecide={(decision) => settle({ decision })}
    />
  );
}
