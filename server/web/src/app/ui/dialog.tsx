import { type ComponentChildren, createPortal } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n/index.js";
import { useAction } from "./hooks.js";
import { ErrorNote } from "./notes.js";

interface Props {
  title: string;
  confirm: string;
  danger?: boolean;
  onConfirm: () => Promise<void>;
  onClose: () => void;
  children: ComponentChildren;
}

/** A modal form. It stays open, with what was typed, until its action has succeeded. */
export function Dialog({ title, confirm, danger, onConfirm, onClose, children }: Props) {
  const element = useRef<HTMLDialogElement>(null);
  const { busy, error, run } = useAction();
  useLayoutEffect(() => element.current?.showModal(), []);
  const close = () => element.current?.close();
  const submit = (event: Event) => {
    event.preventDefault();
    void run(() => onConfirm().then(close));
  };
  // Inside a parent that gets hidden, a modal dialog would block the page unseen.
  return createPortal(
    <dialog ref={element} aria-label={title} onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        <h2>{title}</h2>
        {children}
        <ErrorNote error={error} />
        <div class="actions">
          <button type="button" class="button" onClick={close}>
            {t().cancel}
          </button>
          <button type="submit" class={danger ? "button destructive" : "button primary"} aria-disabled={busy}>
            {confirm}
          </button>
        </div>
      </form>
    </dialog>,
    document.body,
  );
}
