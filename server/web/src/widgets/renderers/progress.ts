import type { ArenaWidget } from "../../sdk/index.js";
import { adopt, el, fill } from "../dom.js";
import type { Renderer } from "../renderer.js";
import { type Words, wordsFor } from "../words.js";
import styles from "./progress.css";

type Status = keyof Words["status"];

interface Props {
  title?: string;
  value?: number;
  status?: Status;
  message?: string;
  steps?: Array<{ label: string; status?: Status }>;
}

export const renderProgress: Renderer = (container, first) => {
  adopt(container, styles);
  const words = wordsFor(container);
  const [message, figure, steps] = [el("span", { className: "grow", role: "status" }), el("span"), el("ol", "steps")];
  const filled = el("div");
  const bar = el("div", { role: "progressbar" }, filled);
  const update = (widget: ArenaWidget) => {
    const props = widget.props as Props;
    const { status = "running", steps: list = [] } = props;
    const ofSteps = list.length > 0 ? list.filter((step) => step.status === "done").length / list.length : undefined;
    const share = status === "done" ? 1 : (props.value ?? ofSteps);
    const percent = share === undefined ? null : String(Math.round(share * 100));
    [bar.className, bar.ariaValueNow, bar.ariaLabel] = [`bar ${status}`, percent, props.title ?? words.types.progress];
    filled.style.width = percent === null ? "" : `${percent}%`;
    message.textContent = props.message ?? (status === "running" ? words.status.running : "");
    figure.className = `muted ${status}`;
    figure.textContent = status === "running" ? percent && `${percent}%` : words.status[status];
    const items = list.map(({ label, status = "pending" }) =>
      el("li", "", el("span", { className: `mark ${status}`, role: "img", ariaLabel: words.status[status] }), label),
    );
    fill(steps, ...items);
  };
  update(first);
  fill(container, el("div", "padded", el("div", "row", message, figure), bar, steps));
  return { update };
};
