import { useEffect } from "preact/hooks";
import { t } from "../i18n/index.js";
import { announce } from "../state/announcer.js";
import type { LiveSession } from "../state/live-session.js";
import { ErrorNote } from "../ui/notes.js";
import { Approval } from "./approval.js";
import { Questions } from "./questions.js";

/** What waits for the user. It never takes the focus, so a key meant for the message cannot answer it. */
export function Requests({ live, onAnswered }: { live: LiveSession; onAnswered?: () => void }) {
  const requests = live.requests.value;
  const newest = requests.at(-1);
  const notice = newest && (newest.approval ? t().approvalFor(newest.toolName) : newest.questions[0]?.question);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a second request with the same words is news too
  useEffect(() => {
    if (notice) announce(notice);
  }, [notice, newest?.requestId]);

  const settle = async (reply: Promise<void>) => {
    await reply.finally(live.refreshRequests);
    onAnswered?.();
  };
  return (
    <div class="requests">
      {!live.lost.value && <ErrorNote error={live.requestsError.value} onRetry={live.refreshRequests} />}
      {requests.map((request) =>
        request.approval ? (
          <Approval
            key={request.requestId}
            request={request}
            approval={request.approval}
            onDecide={(decision) => settle(live.session.approve(request.requestId, decision))}
          />
        ) : (
          <Questions
            key={request.requestId}
            questions={request.questions}
            onAnswer={(answers) => settle(live.session.respondToInput(request.requestId, answers))}
          />
        ),
      )}
    </div>
  );
}
