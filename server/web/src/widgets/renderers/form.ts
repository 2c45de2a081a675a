import type { ArenaObject, ArenaWidget } from "../../sdk/index.js";
import { el, fill } from "../dom.js";
import { same } from "../form/controls.js";
import { renderForm } from "../form/render-form.js";
import type { Renderer } from "../renderer.js";
import { wordsFor } from "../words.js";

const typingPauseMs = 400;

interface Props {
  title?: string;
  description?: string;
  schema: ArenaObject;
  values?: ArenaObject;
  submitLabel?: string;
}

/** Compares without regard to the order of the keys. */
function sameValues(a: ArenaObject = {}, b: ArenaObject = {}): boolean {
  return Object.keys({ ...a, ...b }).every((key) => same(a[key], b[key]));
}

export const renderFormWidget: Renderer = (container, first, api) => {
  const words = wordsFor(container);
  const [description, fields] = [el("p", "note"), el("div", "padded")];
  const receipt = el("p", { className: "note done", role: "status" });
  fill(container, description, fields, receipt);
  let [drawn, shown]: [Props | undefined, ArenaObject | undefined] = [undefined, undefined];
  let typing: number | undefined;

  const stopTyping = () => {
    clearTimeout(typing);
    typing = undefined;
  };
  const onInput = (values: ArenaObject) => {
    stopTyping();
    shown = values;
    typing = setTimeout(() => {
      stopTyping();
      api.attempt(api.setState({ values }));
    }, typingPauseMs);
  };
  const onSubmit = async (values: ArenaObject) => {
    stopTyping();
    shown = values;
    await api.setContext({ submitted: values });
    api.attempt(api.setState({ values, submitted: true }));
    api.emit("arena-submit", { widgetId: first.widgetId, title: drawn?.title, values });
  };

  const update = ({ props, state }: ArenaWidget) => {
    const next = props as unknown as Props;
    // What is being typed here wins over what another tab has stored.
    const busy = typing !== undefined || fields.matches(":focus-within");
    const values = busy ? shown : ((state.values as ArenaObject | undefined) ?? next.values);
    const reshaped = !same([next.schema, next.submitLabel], [drawn?.schema, drawn?.submitLabel]);
    if (reshaped || !sameValues(values, shown)) {
      renderForm(fields, next.schema, { values, submitLabel: next.submitLabel, onInput, onSubmit });
    }
    [drawn, shown] = [next, values];
    [description.textContent, description.hidden] = [next.description ?? "", !next.description];
    [receipt.textContent, receipt.hidden] = [words.submitted, state.submitted !== true];
  };
  api.signal.addEventListener("abort", stopTyping);
  update(first);
  return { update };
};
