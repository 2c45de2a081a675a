import type { ArenaSession } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { replyText, type Turn } from "../transcript/model.js";
import { CopyButton, IconButton } from "../ui/buttons.js";
import { memo } from "../ui/components.js";
import { Icon } from "../ui/icon.js";
import { PartView } from "./part-view.js";
import { PromptView } from "./prompt-view.js";
import { Setup } from "./setup.js";

interface Props {
  turn: Turn;
  session: ArenaSession;
  /** Given to the newest turn only: asks the model to go on after a failure. */
  onContinue?: () => void;
  /** Likewise: has the conversation summarised. */
  onCompact?: () => void;
}

export const TurnView = memo(({ turn, session, onContinue, onCompact }: Props) => {
  const { prompt, attachments, parts, running, failure } = turn;
  const isWaiting = parts.some((part) => part.kind === "tool" && part.status === "waiting");
  const reply = running ? "" : replyText(turn);
  return (
    <div class="turn">
      <PromptView prompt={prompt} attachments={attachments} />
      <article class="reply" aria-label={t().assistant} aria-busy={running && !isWaiting}>
        {parts.map((part) => (
          <PartView key={part.key} part={part} session={session} streaming={running && part.key >= turn.stepKey} />
        ))}
        {running && !isWaiting && (
          <p class="aside working">
            <span class="pulse" />
            {t().working}
          </p>
        )}
        {failure && <Failure failure={failure} onContinue={onContinue} />}
        {reply && (
          <div class="reply-actions">
            <CopyButton text={reply} label={t().copyReply} />
            {onCompact && <IconButton icon="compact" label={t().compact} onClick={onCompact} />}
          </div>
        )}
      </article>
    </div>
  );
});

function Failure({ failure, onContinue }: Pick<Props, "onContinue"> & { failure: NonNullable<Turn["failure"]> }) {
  const continueButton = onContinue && (
    <button type="button" class="button small" onClick={onContinue}>
      {t().continue}
    </button>
  );
  if (failure.code === "cancelled") {
    return (
      <p class="aside">
        <Icon name="stop" />
        {t().stopped}
        {continueButton}
      </p>
    );
  }
  return (
    <>
      <div class="note danger">
        <Icon name="alert" />
        <p>
          <strong>{failure.code === "interrupted" ? t().turnInterrupted : t().turnFailed}</strong> {failure.message}
        </p>
        {continueButton}
      </div>
      {onContinue && failure.code === "no_model" && <Setup />}
    </>
  );
}
