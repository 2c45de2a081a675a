import { useEffect, useId, useRef, useState } from "preact/hooks";
import { Dialog } from "../ui/dialog.js";
import { useAction } from "../ui/hooks.js";
import { ErrorNote } from "../ui/notes.js";
import type { Parent } from "./parts.js";

interface FieldProps {
  label: string;
  name: string;
  hint?: string;
  value?: string;
  placeholder?: string;
  required?: boolean;
  secret?: boolean;
  rows?: number;
}

export function Field({ label, hint, value, secret, rows, ...rest }: FieldProps) {
  const id = useId();
  const shared = { ...rest, id, class: "field", defaultValue: value, "aria-describedby": hint && `${id}-hint` };
  return (
    <div class="stack-label">
      <label for={id}>{label}</label>
      {rows ? (
        <textarea {...shared} rows={rows} />
      ) : secret ? (
        <input {...shared} type="password" autocomplete="off" />
      ) : (
        <input {...shared} type="text" autocomplete="off" autocapitalize="off" spellcheck={false} />
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface ChoiceProps<T extends string> {
  label: string;
  options: Record<T, string>;
  value: T;
  onChange: (value: T) => void;
}

export function Choice<T extends string>({ label, options, value, onChange }: ChoiceProps<T>) {
  return (
    <fieldset class="segmented" aria-label={label}>
      {(Object.keys(options) as T[]).map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {options[option]}
        </button>
      ))}
    </fieldset>
  );
}

export type Values = Record<string, string | undefined>;
const valuesOf = (form?: HTMLFormElement | null) => Object.fromEntries(new FormData(form ?? undefined)) as Values;

interface FormProps extends Parent {
  submit: string;
  onSubmit: (values: Values, form: HTMLFormElement) => Promise<unknown>;
  inline?: boolean;
}

/** What was typed stays if the action fails. */
export function Form({ submit, onSubmit, inline, children }: FormProps) {
  const { busy, error, run } = useAction();
  const send = (event: Event & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    const form = event.currentTarget;
    void run(() => onSubmit(valuesOf(form), form));
  };
  return (
    <form class={inline ? "line inline" : "stack"} onSubmit={send}>
      {children}
      <button type="submit" class={inline ? "button" : "button primary"} aria-disabled={busy}>
        {submit}
      </button>
      <ErrorNote error={error} />
    </form>
  );
}

/** A control may take its own row away. Call what this returns when it is used, and the focus then stays on the page. */
function useFocusKeeper(): () => void {
  const used = useRef(false);
  useEffect(
    () => () => {
      if (used.current && document.activeElement === document.body) document.querySelector("main")?.focus();
    },
    [],
  );
  return () => {
    used.current = true;
  };
}

interface ButtonProps {
  label: string;
  /** Tells a screen reader which row's button this is. */
  of?: string;
  primary?: boolean;
}

function Button({ label, of, primary, busy, onClick }: ButtonProps & { busy?: boolean; onClick: () => void }) {
  const keepFocus = useFocusKeeper();
  return (
    <button
      type="button"
      class={primary ? "button small primary" : "button small"}
      aria-label={of && `${label}: ${of}`}
      aria-disabled={busy}
      onClick={() => {
        keepFocus();
        onClick();
      }}
    >
      {label}
    </button>
  );
}

export function ActionButton({ action, ...button }: ButtonProps & { action: () => Promise<unknown> }) {
  const { busy, error, run } = useAction();
  return (
    <>
      <Button {...button} busy={busy} onClick={() => run(action)} />
      <ErrorNote error={error} />
    </>
  );
}

interface DialogButtonProps extends ButtonProps, Parent {
  confirm?: string;
  danger?: boolean;
  /** Gets the values of the fields among the children. */
  action: (values: Values) => Promise<unknown>;
}

export function DialogButton({ confirm, danger, action, children, ...button }: DialogButtonProps) {
  const [open, setOpen] = useState(false);
  const body = useRef<HTMLDivElement>(null);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {open && (
        <Dialog
          title={button.of ? `${button.label}: ${button.of}` : button.label}
          confirm={confirm ?? button.label}
          danger={danger}
          onConfirm={async () => void (await action(valuesOf(body.current?.closest("form"))))}
          onClose={() => setOpen(false)}
        >
          <div class="stack console-dialog" ref={body}>
            {children}
          </div>
        </Dialog>
      )}
    </>
  );
}
