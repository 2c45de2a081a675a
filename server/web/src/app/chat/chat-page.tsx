import { useCallback, useEffect, useRef } from "preact/hooks";
import type { ArenaSession } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { Requests } from "../requests/requests.js";
import { Page } from "../shell/page.js";
import { hasStatus } from "../state/server.js";
import { sessionList } from "../state/session-list.js";
import { Link } from "../ui/buttons.js";
import { useLoad } from "../ui/hooks.js";
import { ErrorNote, Loading } from "../ui/notes.js";
import { Composer, hasKeyboard } from "./composer.js";
import { Conversation } from "./conversation.js";
import { type Draft, draftOf } from "./draft.js";
import { DropZone } from "./drop-zone.js";
import { QueueView } from "./queue-view.js";
import { TranscriptView } from "./transcript-view.js";
import { Welcome } from "./welcome.js";

export function ChatPage({ id }: { id: string }) {
  const opened = useLoad(id, async () => (id ? Conversation.open(id) : undefined), {
    dispose: (conversation) => conversation?.close(),
  });
  const conversation = opened.value;
  const live = conversation?.live;
  const draft = draftOf(id);
  const input = useRef<HTMLTextAreaElement>(null);
  const focusInput = () => hasKeyboard() && input.current?.focus();
  // biome-ignore lint/correctness/useExhaustiveDependencies: it runs for each chat that is opened
  useEffect(() => void focusInput(), [id]);

  const error = opened.error ?? live?.refusal.value;
  const title = sessionList.value.rows?.find((row) => row.sessionId === id)?.title;
  const pick = (prompt: string) => {
    draft.write([draft.text.value, prompt].filter(Boolean).join("\n"));
    input.current?.focus();
  };
  return (
    <Page title={title || (id ? t().untitled : t().newChat)} live={error ? undefined : live}>
      {error ? (
        <Unavailable error={error} onRetry={opened.reload} />
      ) : id ? (
        <Messages key={id} conversation={conversation} draft={draft} onPick={pick} />
      ) : (
        <Welcome onPick={pick} />
      )}
      <div class="dock column">
        {live && !error && <Requests live={live} onAnswered={focusInput} />}
        {conversation && !error && <QueueView conversation={conversation} onTakenBack={pick} />}
        <Composer
          draft={draft}
          session={live?.session}
          running={!error && !!conversation?.running.value}
          input={input}
        />
      </div>
      <DropZone draft={draft} />
    </Page>
  );
}

interface MessagesProps {
  conversation: Conversation | undefined;
  draft: Draft;
  onPick: (prompt: string) => void;
}

// Only this component reads the transcript, so a delta leaves the rest of the page alone.
function Messages({ conversation, draft, onPick }: MessagesProps) {
  const act = useCallback(
    (action: (session: ArenaSession) => Promise<unknown>) => {
      draft.error.value = undefined;
      if (!conversation) return;
      action(conversation.live.session).catch((error) => {
        // Another tab, or an earlier click, has done it.
        if (!hasStatus(error, 409)) draft.error.value = error;
      });
    },
    [conversation, draft],
  );
  const onContinue = useCallback(() => act((session) => session.continue()), [act]);
  const onCompact = useCallback(() => act((session) => session.compact()), [act]);
  const sayFormSubmitted = () => act((session) => session.send({ input: t().formSubmitted }));
  const transcript = conversation?.transcript.value;
  if (!conversation || !transcript || (!transcript.latest && draft.sending.value)) {
    return (
      <div class="scroller centred">
        <Loading />
      </div>
    );
  }
  if (!transcript.latest) return <Welcome onPick={onPick} />;
  return (
    <TranscriptView
      transcript={transcript}
      session={conversation.live.session}
      onContinue={onContinue}
      onCompact={onCompact}
      // The form's title is left out: it is the model's text, and must not come back as the user's words.
      onSubmit={({ detail }) => conversation.unlessRead(detail.widgetId, sayFormSubmitted)}
    />
  );
}

function Unavailable({ error, onRetry }: { error: unknown; onRetry: () => void }) {
  // The list is polled, so its next success means that the server is back.
  const isServerBack = error instanceof TypeError && !sessionList.value.error && sessionList.value;
  // biome-ignore lint/correctness/useExhaustiveDependencies: it retries once for each poll
  useEffect(() => void (isServerBack && onRetry()), [isServerBack]);
  return (
    <div class="scroller centred">
      {hasStatus(error, 404) ? (
        <>
          <p role="alert">{t().chatNotFound}</p>
          <Link href="/" class="button">
            {t().startNewChat}
          </Link>
        </>
      ) : (
        <ErrorNote error={error} onRetry={onRetry} />
      )}
    </div>
  );
}
