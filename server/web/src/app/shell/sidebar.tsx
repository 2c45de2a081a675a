import { useRef } from "preact/hooks";
import { t } from "../i18n/index.js";
import { drawerOpen, showDrawer, sidebarIsDrawer } from "../state/layout.js";
import { consolePath, isOpenChat, playgroundPath, route } from "../state/router.js";
import { config } from "../state/server.js";
import { listsHidden, sessionList, showMoreSessions, toggleHidden } from "../state/session-list.js";
import { IconButton, Link } from "../ui/buttons.js";
import { lazy } from "../ui/components.js";
import { useOverlay } from "../ui/hooks.js";
import { Icon } from "../ui/icon.js";
import { ErrorNote } from "../ui/notes.js";
import { SessionRow } from "./session-row.js";
import { Switches } from "./switches.js";

const ConsoleLinks = lazy(async () => (await import("../console/console.js")).ConsoleLinks);

export function Sidebar() {
  const element = useRef<HTMLElement>(null);
  const isDrawer = sidebarIsDrawer.value;
  const isOpen = isDrawer && drawerOpen.value;
  const close = () => showDrawer(false);
  useOverlay(element, isOpen, close);
  const isOperator = config.value?.operator;
  const inConsole = isOperator && route.value.page === "console";
  return (
    <>
      <nav class="sidebar" ref={element} aria-label={t().navigation} tabIndex={-1} hidden={isDrawer && !isOpen}>
        <div class="bar brand">
          <Icon name="logo" />
          <span>Arena</span>
          {isDrawer && <IconButton icon="close" label={t().closeMenu} onClick={close} />}
        </div>
        <div class="nav-links">
          <Link href="/" class="nav-link" current={isOpenChat("")}>
            <Icon name="plus" />
            {t().newChat}
          </Link>
          <Link href={playgroundPath} class="nav-link" current={route.value.page === "playground"}>
            <Icon name="flask" />
            {t().playground}
          </Link>
          {isOperator && !inConsole && (
            <Link href={consolePath} class="nav-link">
              <Icon name="system" />
              {t().console}
            </Link>
          )}
        </div>
        {inConsole ? <ConsoleLinks /> : <Chats onGone={() => element.current?.focus()} />}
        <Switches />
      </nav>
      {isOpen && <div class="scrim" aria-hidden="true" onClick={close} />}
    </>
  );
}

function Chats({ onGone }: { onGone: () => void }) {
  const { rows, more, error } = sessionList.value;
  return (
    <div class="sessions">
      <div class="sessions-head">
        <h2>{t().chats}</h2>
        {config.value?.operator && (
          <IconButton icon="eye" label={t().showHidden} pressed={listsHidden.value} onClick={toggleHidden} />
        )}
      </div>
      <ErrorNote error={error} />
      {rows?.length === 0 && <p class="hint">{t().noChats}</p>}
      <ul aria-label={t().chats}>
        {rows?.map((row) => (
          <SessionRow key={row.sessionId} row={row} onGone={onGone} />
        ))}
      </ul>
      {more && (
        <button type="button" class="button small" onClick={showMoreSessions}>
          {t().moreChats}
        </button>
      )}
    </div>
  );
}
