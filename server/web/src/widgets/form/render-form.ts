import type { ArenaObject } from "../../sdk/index.js";
import baseStyles from "../base.css";
import { adopt, el, fill, messageOf } from "../dom.js";
import { wordsFor } from "../words.js";
import { properties } from "./fields.js";
import formStyles from "./form.css";
import { type Schema, simplify } from "./schema.js";

export interface FormOptions {
  values?: ArenaObject;
  submitLabel?: string;
  /** Gets values that passed the form's checks. If it rejects, the form shows why and keeps them. */
  onSubmit(values: ArenaObject): void | Promise<void>;
  /** Gets the values, complete or not, after each change. */
  onInput?(values: ArenaObject): void;
}

/** Fills a container with a form for the JSON Schema of an object. */
export function renderForm(container: HTMLElement, schema: ArenaObject, options: FormOptions): void {
  const words = wordsFor(container);
  const root = schema as Schema;
  const { elements, read } = properties(
    { name: "", schema: simplify(root, root), value: options.values, required: true, words },
    root,
    0,
  );
  const button = el("button", { type: "submit", className: "primary" }, options.submitLabel ?? words.submit);
  const failure = el("p", { className: "problem", role: "alert" });
  const form = el("form", { noValidate: true }, ...elements, failure, el("div", "", button));
  let tried = false;

  form.addEventListener("input", () => {
    const values = read();
    if (tried) showProblems(form);
    options.onInput?.(values);
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (button.ariaDisabled === "true") return;
    tried = true;
    const values = read();
    const firstInvalid = showProblems(form);
    if (firstInvalid) return firstInvalid.focus();
    [button.ariaDisabled, failure.textContent] = ["true", ""];
    try {
      await options.onSubmit(values);
    } catch (reason) {
      failure.textContent = messageOf(reason);
    }
    button.ariaDisabled = null;
  });

  const host = el("div");
  const shadow = host.attachShadow({ mode: "open" });
  adopt(shadow, baseStyles, formStyles);
  fill(shadow, form);
  fill(container, host);
}

/** Writes each input's problem beside it, and returns the first input that has one. */
function showProblems(form: HTMLFormElement): HTMLElement | undefined {
  const inputs = [...form.querySelectorAll<HTMLInputElement>("input, select, textarea")];
  // Backwards, so that the first of a group's inputs has the last word.
  for (const input of inputs.toReversed()) {
    input.ariaInvalid = input.validity.valid ? null : "true";
    const problem = input.closest(".field")?.querySelector(":scope > .problem");
    if (problem) problem.textContent = input.validationMessage;
  }
  return inputs.find((input) => !input.validity.valid);
}
