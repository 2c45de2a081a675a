import {
  ArcElement,
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PieController,
  PointElement,
  ScatterController,
  Tooltip,
} from "chart.js";
import type { ArenaWidget } from "../../../sdk/index.js";
import { adopt, el, fill } from "../../dom.js";
import type { Renderer } from "../../renderer.js";
import { wordsFor } from "../../words.js";
import { reloadButton } from "../reload.js";
import { TableData } from "../table/data.js";
import { Grid } from "../table/grid.js";
import styles from "./chart.css";
import { type ChartProps, colourOf, configOf, legendOf } from "./config.js";

Chart.register(BarController, LineController, PieController, ScatterController);
Chart.register(ArcElement, BarElement, LineElement, PointElement, CategoryScale, LinearScale, Filler, Tooltip);

const maxLegendEntries = 40;

export const renderChart: Renderer = (container, first, api) => {
  adopt(container, styles);
  const words = wordsFor(container);
  const canvas = el("canvas", { role: "img" });
  // A canvas cannot read CSS. The plot's own colours stand for the theme, and their transition says when it changes.
  const plot = el("div", { className: "plot", ontransitionend: () => draw() }, canvas);
  const legend = el("div", { className: "legend grow", role: "group", ariaLabel: words.series });
  const reload = reloadButton(words.reload, first.widgetId, api);
  const figures = el("details", "figures", el("summary", "muted", words.showData));
  fill(container, el("div", "row above", legend, reload.element), plot, figures);
  const grid = new Grid(figures, words.showData);

  let [widget, chart]: [ArenaWidget | undefined, Chart | undefined] = [undefined, undefined];
  const hidden = () => (widget?.state.hidden ?? []) as string[];

  function draw(): void {
    if (!widget || api.signal.aborted) return;
    const { color, borderTopColor, backgroundColor, fontFamily } = getComputedStyle(plot);
    const theme = { text: color, grid: borderTopColor, background: backgroundColor, font: fontFamily };
    chart?.destroy();
    chart = new Chart(canvas, configOf(widget.props as unknown as ChartProps, hidden(), theme));
    for (const button of legend.querySelectorAll("button"))
      button.ariaPressed = String(!hidden().includes(button.value));
  }

  function describe(props: ChartProps): void {
    const entries = legendOf(props).slice(0, maxLegendEntries);
    const buttons = entries.map(({ key, label }, index) => {
      const toggled = () => (hidden().includes(key) ? hidden().filter((other) => other !== key) : [...hidden(), key]);
      const button = el(
        "button",
        { type: "button", value: key, onclick: () => api.attempt(api.setState({ hidden: toggled() })) },
        label,
      );
      button.style.setProperty("--colour", colourOf(index));
      return button;
    });
    fill(legend, ...buttons);
    canvas.ariaLabel = `${props.title ?? words.types.chart}: ${entries.map(({ label }) => label).join(", ")}`;
    grid.show(new TableData([{ key: props.x, label: props.xLabel }, ...props.series], props.rows), [
      ...props.rows.keys(),
    ]);
  }

  function update(next: ArenaWidget): void {
    const before = widget;
    widget = next;
    reload.update(next);
    if (next.props !== before?.props) describe(next.props as unknown as ChartProps);
    if (next.props !== before?.props || next.state !== before.state) draw();
  }

  api.signal.throwIfAborted();
  api.signal.addEventListener("abort", () => chart?.destroy());
  update(first);
  return { update };
};
