import { useState } from "preact/hooks";
import type { ArenaSessionSummary } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { chatPath, isOpenChat } from "../state/router.js";
import { deleteSession, renameSession } from "../state/session-list.js";
import { IconButton, Link } from "../ui/buttons.js";
import { Dialog } from "../ui/dialog.js";
import { Icon } from "../ui/icon.js";

export function SessionRow({ row, onGone }: { row: ArenaSessionSummary; onGone: () => void }) {
  const { sessionId: id, status } = row;
  const title = row.title || t().untitled;
  const [dialog, setDialog] = useState<"rename" | "delete">();
  const [newTitle, setNewTitle] = useState("");
  const close = () => setDialog(undefined);
  const startRenaming = () => {
    setNewTitle(row.title);
    setDialog("rename");
  };
  const remove = async () => {
    await deleteSession(id);
    requestAnimationFrame(onGone);
  };
  return (
    <li class="session">
      <Link href={chatPath(id)} class="nav-link" current={isOpenChat(id)}>
        {row.realFolder && (
          <span class="real-folder" role="img" aria-label={t().realFolder} title={t().realFolder}>
            <Icon name="folder" />
          </span>
        )}
        <span class="ellipsis">{title}</span>
        {status !== "idle" && (
          <span
            class={`pulse ${status}`}
            role="img"
            aria-label={t().sessionStatus[status]}
            title={t().sessionStatus[status]}
          />
        )}
      </Link>
      <span class="session-actions">
        <IconButton icon="edit" label={t().renameChat(title)} onClick={startRenaming} />
        <IconButton icon="trash" label={t().deleteChat(title)} onClick={() => setDialog("delete")} />
      </span>
      {dialog === "rename" && (
        <Dialog
          title={t().renameTitle}
          confirm={t().save}
          onConfirm={() => renameSession(id, newTitle)}
          onClose={close}
        >
          <input
            class="field"
            aria-label={t().title}
            required
            value={newTitle}
            onInput={(event) => setNewTitle(event.currentTarget.value)}
            onFocus={(event) => event.currentTarget.select()}
          />
        </Dialog>
      )}
      {dialog === "delete" && (
        <Dialog title={t().deleteTitle} confirm={t().delete} danger onConfirm={remove} onClose={close}>
          <p>{row.realFolder ? t().deleteWarningRealFolder(title) : t().deleteWarning(title)}</p>
        </Dialog>
      )}
    </li>
  );
}
