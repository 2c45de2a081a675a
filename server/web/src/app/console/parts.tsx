import type { ComponentChildren } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { Dialog } from "../ui/dialog.js";
import { useAction } from "../ui/hooks.js";
import { Icon } from "../ui/icon.js";
import { ErrorNote, Loading } from "../ui/notes.js";
import type { Polled } from "./api.js";

interface Parent {
  children?: ComponentChildren;
}

export function Card({ title, actions, children }: Parent & { title: string; actions?: ComponentChildren }) {
  return (
    <section class="card stack" aria-label={title}>
      <div class="line">
        <h2 class="grow">{title}</h2>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** Shows a value once it is there, under the error of its last load. */
export function Loaded<T>({ of, children }: { of: Polled<T>; children: (value: T) => ComponentChildren }) {
  return (
    <>
      <ErrorNote error={of.error} />
      {of.value === undefined ? !of.error && <Loading /> : children(of.value)}
    </>
  );
}

/** A list of the `li` that `children` makes of each item. */
export function Rows<T>({ of, empty, children }: { of: T[]; empty: string; children: (item: T) => ComponentChildren }) {
  return of.length === 0 ? <p class="hint">{empty}</p> : <ul class="rows">{of.map(children)}</ul>;
}

export type Tone = "success" | "warning" | "danger";

export function Badge({ tone, children }: Parent & { tone?: Tone }) {
  return <span class={`badge ${tone ?? ""}`}>{children}</span>;
}

export function Warning({ children }: Parent) {
  return (
    <div class="note warning">
      <Icon name="alert" />
      <p>{children}</p>
    </div>
  );
}

/** Text that scrolls, and so takes the focus. */
export function Text({ label, children }: Parent & { label: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it
    <section class="text" tabIndex={0} aria-label={label}>
      <pre>{children}</pre>
    </section>
  );
}

/** Text that grows, and is followed while the reader is at its end. */
export function Log({ label, text }: { label: string; text: string }) {
  const frame = useRef<HTMLDivElement>(null);
  const scroller = frame.current?.firstElementChild;
  const atEnd = !scroller || scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
  // biome-ignore lint/correctness/useExhaustiveDependencies: only new text moves it
  useEffect(() => {
    if (atEnd) frame.current?.firstElementChild?.scrollTo(0, 1e9);
  }, [text]);
  return (
    <div ref={frame}>
      <Text label={label}>{text}</Text>
    </div>
  );
}

export function Fold({ summary, children }: Parent & { summary: ComponentChildren }) {
  const [open, setOpen] = useState(false);
  return (
    <details class="fold" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        <span class="line grow">{summary}</span>
      </summary>
      {open && <div class="stack">{children}</div>}
    </details>
  );
}

/** One of `Rows`: a name and what it is about, which unfolds into the rest. */
export function FoldRow({ name, about, children }: Parent & { name: string; about: ComponentChildren }) {
  const summary = (
    <>
      <code>{name}</code>
      {about}
    </>
  );
  return (
    <li>
      <Fold summary={summary}>{children}</Fold>
    </li>
  );
}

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
