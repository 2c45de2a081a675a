import type { ArenaObject } from "../../sdk/index.js";
import { el, iconButton } from "../dom.js";
import { type Control, checkbox, json, number, type Slot, same, select, text } from "./controls.js";
import { type Choice, choicesOf, type Schema, simplify } from "./schema.js";

/** Deeper than this, as in a schema that refers to itself, a value is typed as JSON. */
const maxDepth = 4;

export interface Field {
  element: HTMLElement;
  read(): unknown;
}

let serial = 0;

export function field(given: Slot, root: Schema, depth: number): Field {
  const schema = simplify(given.schema, root);
  const slot = { ...given, schema, value: given.value ?? schema.default };
  const choices = choicesOf(schema);
  if (choices) return labelled(slot, select(slot, choices));
  if (schema.type === "boolean") return labelled(slot, checkbox(slot));
  if (schema.type === "number" || schema.type === "integer") return labelled(slot, number(slot));
  if (schema.type === "string") return labelled(slot, text(slot));
  if (schema.type === "object" && schema.properties && depth < maxDepth) return object(slot, root, depth);
  if (schema.type === "array" && schema.items && !Array.isArray(schema.items) && depth < maxDepth) {
    const options = choicesOf(simplify(schema.items, root));
    return options ? several(slot, options) : list(slot, schema.items, root, depth);
  }
  return labelled(slot, json(slot));
}

function hint({ description }: Schema, id?: string): HTMLElement | undefined {
  return description ? el("p", { className: "muted hint", id }, description) : undefined;
}

function labelled({ name, schema, required }: Slot, { input, read }: Control): Field {
  const id = `field-${serial++}`;
  const isBox = input.type === "checkbox";
  input.id = id;
  input.setAttribute("aria-describedby", `${id}-hint ${id}-problem`);
  const label = el(
    "label",
    { htmlFor: id, className: required && !isBox ? "required" : undefined },
    schema.title ?? name,
  );
  const parts = isBox ? [el("div", "option", input, label)] : [label, input];
  const problem = el("p", { id: `${id}-problem`, className: "problem" });
  return { element: el("div", "field", ...parts, hint(schema, `${id}-hint`), problem), read };
}

function group({ name, schema }: Slot, ...children: HTMLElement[]): HTMLElement {
  return el("fieldset", "field", el("legend", "", schema.title ?? name), hint(schema), ...children);
}

/** The fields of an object's properties. */
export function properties({ schema, value, required, words }: Slot, root: Schema, depth: number) {
  const values = new Map(Object.entries(value ?? {}));
  const fields = Object.entries(schema.properties ?? {}).map(([name, child]) => {
    const needed = required && schema.required?.includes(name) === true;
    return [
      name,
      field({ name, schema: child, value: values.get(name), required: needed, words }, root, depth + 1),
    ] as const;
  });
  return {
    elements: fields.map(([, { element }]) => element),
    read: (): ArenaObject =>
      Object.fromEntries(fields.map(([name, { read }]) => [name, read()]).filter(([, read]) => read !== undefined)),
  };
}

function object(slot: Slot, root: Schema, depth: number): Field {
  const { elements, read } = properties(slot, root, depth);
  return {
    element: group(slot, el("div", "nested", ...elements)),
    read() {
      const value = read();
      return slot.required || Object.keys(value).length > 0 ? value : undefined;
    },
  };
}

function several(slot: Slot, choices: Choice[]): Field {
  const given: unknown[] = Array.isArray(slot.value) ? slot.value : [];
  const boxes = choices.map(({ value }) =>
    el("input", { type: "checkbox", checked: given.some((item) => same(item, value)) }),
  );
  const options = boxes.map((box, i) => el("label", "option", box, choices[i]?.label));
  return {
    element: group(slot, el("div", "options", ...options), el("p", "problem")),
    read() {
      const chosen = choices.filter((_, i) => boxes[i]?.checked).map(({ value }) => value);
      const [stated, least] = [slot.required || chosen.length > 0, slot.schema.minItems ?? 0];
      boxes[0]?.setCustomValidity(stated && chosen.length < least ? slot.words.chooseAtLeast(least) : "");
      return stated ? chosen : undefined;
    },
  };
}

function list(slot: Slot, schema: Schema, root: Schema, depth: number): Field {
  const { words, required } = slot;
  const { minItems = 0, maxItems = Number.POSITIVE_INFINITY } = slot.schema;
  const [items, rows] = [new Set<Field>(), el("div", "nested")];
  const changed = () => {
    add.hidden = items.size >= maxItems;
    rows.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const append = (value?: unknown) => {
    const item = field({ name: slot.schema.title ?? slot.name, schema, value, required: true, words }, root, depth + 1);
    const remove = iconButton("close", words.remove, () => {
      items.delete(item);
      row.remove();
      changed();
      add.focus();
    });
    const row = el("div", "item", item.element, remove);
    items.add(item);
    rows.append(row);
    changed();
    return row;
  };
  const add = el(
    "button",
    { type: "button", onclick: () => append().querySelector<HTMLElement>("[id]")?.focus() },
    words.add,
  );
  for (const value of Array.isArray(slot.value) ? slot.value : []) append(value);
  while (required && items.size < Math.min(minItems, 20)) append();
  return {
    element: group(slot, rows, add),
    read: () => (required || items.size > 0 ? [...items].map((item) => item.read() ?? null) : undefined),
  };
}
