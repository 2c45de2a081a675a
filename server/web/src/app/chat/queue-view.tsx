import { t } from "../i18n/index.js";
import type { Waiting } from "../transcript/model.js";
import { IconButton } from "../ui/buttons.js";
import { useAction } from "../ui/hooks.js";
import { Icon } from "../ui/icon.js";
import { ErrorNote } from "../ui/notes.js";
import type { Conversation } from "./conversation.js";

interface Props {
  conversation: Conversation;
  onTakenBack: (text: string) => void;
}

/** The messages that the model has not read yet. */
export function QueueView({ conversation, onTakenBack }: Props) {
  const queue = conversation.queue.value;
  const { session } = conversation.live;
  const { error, run } = useAction();
  if (queue.length === 0) return null;
  const takeBack = async ({ messageId, text }: Waiting) => {
    if (await session.dequeue(messageId)) onTakenBack(text);
  };
  return (
    <section class="queue" aria-label={t().waitingMessages}>
      <ul>
        {queue.map((message) => {
          const label = message.text || message.attachments.map(({ name }) => name).join(", ");
          return (
            <li key={message.messageId}>
              <Icon name="clock" />
              <span class="ellipsis" dir="auto" title={label}>
                {label}
              </span>
              <small>{message.paused ? t().paused : message.purpose === "steer" ? t().nextStep : t().afterReply}</small>
              <IconButton icon="close" label={t().takeBack(label)} onClick={() => run(() => takeBack(message))} />
            </li>
          );
        })}
      </ul>
      <ErrorNote error={error} />
      {queue.some(({ paused }) => paused) && (
        <button type="button" class="button small" onClick={() => run(() => session.resumeQueue())}>
          {t().sendWaiting}
        </button>
      )}
    </section>
  );
}
