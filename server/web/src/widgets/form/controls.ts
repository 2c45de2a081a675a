import { el } from "../dom.js";
import type { Words } from "../words.js";
import type { Choice, Schema } from "./schema.js";

/** What is being asked for. */
export interface Slot {
  name: string;
  schema: Schema;
  value: unknown;
  required: boolean;
  words: Words;
}

/** An input with its reading. Undefined is "left empty". Reading also updates its validity. */
export interface Control {
  input: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;
  read(): unknown;
}

export const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

export function select({ value, required, words }: Slot, choices: Choice[]): Control {
  const options = choices.map((choice, i) =>
    el("option", { value: String(i), selected: same(choice.value, value) }, choice.label),
  );
  const input = el("select", { required }, el("option", { value: "" }, required ? words.choose : ""), ...options);
  input.selectedIndex = choices.findIndex((choice) => same(choice.value, value)) + 1;
  return { input, read: () => choices[input.selectedIndex - 1]?.value };
}

export function checkbox({ value, required }: Slot): Control {
  let stated = required || value !== undefined;
  const onclick = () => {
    stated = true;
  };
  const input = el("input", { type: "checkbox", checked: value === true, onclick });
  return { input, read: () => (stated ? input.checked : undefined) };
}

export function number({ schema, value, required }: Slot): Control {
  const step = String(schema.multipleOf ?? (schema.type === "integer" ? 1 : "any"));
  const [min, max] = [schema.minimum?.toString(), schema.maximum?.toString()];
  const input = el("input", {
    type: "number",
    required,
    step,
    min,
    max,
    value: typeof value === "number" ? String(value) : "",
  });
  return { input, read: () => (input.value === "" ? undefined : input.valueAsNumber) };
}

const inputTypes = new Map([
  ["email", "email"],
  ["uri", "url"],
  ["date", "date"],
  ["time", "time"],
  ["date-time", "datetime-local"],
]);

// A schema cannot say "several lines", so the field's name has to.
const longText = /content|text|body|code|command|description|notes?$|message|comment/i;

export function text({ name, schema, value, required, words }: Slot): Control {
  const type = inputTypes.get(schema.format ?? "");
  const given = typeof value === "string" ? value : "";
  const short = type !== undefined || (schema.maxLength ?? Number.POSITIVE_INFINITY) <= 120;
  const long = given.includes("\n") || schema.format === "textarea" || (!short && longText.test(name));
  const limits = { required, minLength: schema.minLength, maxLength: schema.maxLength };
  const input = long ? el("textarea", { ...limits, rows: 3 }) : el("input", { ...limits, type: type ?? "text" });
  input.value = type === "datetime-local" ? localTime(given) : given;
  return {
    input,
    read() {
      input.setCustomValidity(input.value === "" || matches(schema.pattern, input.value) ? "" : words.wrongPattern);
      if (input.value === "") return undefined;
      return type === "datetime-local" ? new Date(input.value).toISOString() : input.value;
    },
  };
}

function localTime(instant: string): string {
  const date = new Date(instant);
  if (Number.isNaN(date.getTime())) return "";
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function matches(pattern: string | undefined, text: string): boolean {
  try {
    return new RegExp(pattern ?? "", "u").test(text);
  } catch {
    return true; // It is written in another dialect, which the user can do nothing about.
  }
}

/** For whatever has no control of its own. */
export function json({ value, required, words }: Slot): Control {
  const input = el("textarea", { className: "json", rows: 3, required, spellcheck: false, placeholder: "JSON" });
  input.value = value === undefined ? "" : JSON.stringify(value, null, 2);
  return {
    input,
    read() {
      input.setCustomValidity("");
      try {
        return input.value.trim() === "" ? undefined : JSON.parse(input.value);
      } catch {
        input.setCustomValidity(words.notJson);
        return undefined;
      }
    },
  };
}
