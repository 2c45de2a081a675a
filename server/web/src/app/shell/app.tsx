import { useEffect } from "preact/hooks";
import { ChatPage } from "../chat/chat-page.js";
import { t } from "../i18n/index.js";
import { announcement } from "../state/announcer.js";
import { route } from "../state/router.js";
import { loadConfig, needsToken } from "../state/server.js";
import { watchSessions } from "../state/session-list.js";
import { lazy } from "../ui/components.js";
import { useLoad } from "../ui/hooks.js";
import { ErrorNote, Loading } from "../ui/notes.js";
import { Sidebar } from "./sidebar.js";
import { SignIn } from "./sign-in.js";

const Playground = lazy(async () => (await import("../playground/playground.js")).Playground);
const Console = lazy(async () => (await import("../console/console.js")).Console);

export function App() {
  const { value: ready, error, reload } = useLoad("config", () => loadConfig().then(() => true));
  if (!ready) return <main class="centred">{error ? <ErrorNote error={error} onRetry={reload} /> : <Loading />}</main>;
  return needsToken.value ? <SignIn /> : <Shell />;
}

function Shell() {
  useEffect(watchSessions, []);
  const current = route.value;
  return (
    <div class="shell">
      <button type="button" class="button skip" onClick={() => document.querySelector("main")?.focus()}>
        {t().skipToContent}
      </button>
      <Sidebar />
      {current.page === "chat" ? (
        <ChatPage id={current.id} />
      ) : current.page === "console" ? (
        <Console />
      ) : (
        <Playground />
      )}
      <Announcer />
    </div>
  );
}

function Announcer() {
  const { id, text } = announcement.value;
  return (
    <div class="visually-hidden" aria-live="polite">
      <p key={id}>{text}</p>
    </div>
  );
}
