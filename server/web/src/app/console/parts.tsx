import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../ui/icon.js";
import { ErrorNote, Loading } from "../ui/notes.js";
import type { Polled } from "./api.js";

export interface Parent {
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

type Tone = "success" | "warning" | "danger";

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
