import type { ChartConfiguration, ChartDataset } from "chart.js";
import type { ArenaObject } from "../../../sdk/index.js";
import { type Column, cell, cellText } from "../table/data.js";

export interface ChartProps {
  title?: string;
  kind: "line" | "bar" | "area" | "pie" | "scatter";
  x: string;
  series: Column[];
  rows: ArenaObject[];
  xLabel?: string;
  yLabel?: string;
  stacked?: boolean;
}

export interface Theme {
  text: string;
  grid: string;
  background: string;
  font: string;
}

// Mid tones, which stand out on a light and on a dark background.
const palette = ["#1f9e8c", "#e08a1e", "#5b7fe0", "#d65a7a", "#8f6bd1", "#7aa632", "#39a5d0", "#a3826a"];

export const colourOf = (index: number): string => palette[index % palette.length] ?? "";

const manyPoints = 60;

// A bar means nothing without its name, so those tilt before any is left out.
const everyLabel = { maxRotation: 60 };
const fewLabels = (maxTicksLimit: number) => ({ maxRotation: 0, autoSkipPadding: 8, maxTicksLimit });

function numberOf(value: unknown): number {
  return cellText(value).trim() === "" ? Number.NaN : Number(value);
}

/** What the legend lists: a pie's slices, or else the series. */
export function legendOf({ kind, x, series, rows }: ChartProps): Required<Column>[] {
  if (kind !== "pie") return series.map(({ key, label = key }) => ({ key, label }));
  return rows.map((row) => cellText(cell(row, x))).map((label) => ({ key: label, label }));
}

function datasetsOf({ kind, x, series, rows, stacked }: ChartProps, hidden: string[], theme: Theme): ChartDataset[] {
  return series.map(({ key, label = key }, index): ChartDataset => {
    const [colour, values] = [colourOf(index), rows.map((row) => numberOf(cell(row, key)))];
    const shared = { label, hidden: hidden.includes(key), backgroundColor: colour, borderColor: colour };
    switch (kind) {
      case "pie": {
        const data = values.map((value, i) => (hidden.includes(cellText(cell(rows[i], x))) ? 0 : value));
        return { label, data, backgroundColor: palette, borderColor: theme.background };
      }
      case "bar":
        return { ...shared, data: values, borderRadius: 4, maxBarThickness: 44 };
      case "scatter": {
        const data = values.map((y, i) => ({ x: numberOf(cell(rows[i], x)), y }));
        return { ...shared, data, backgroundColor: `${colour}b0`, pointRadius: rows.length > 500 ? 1.5 : 4 };
      }
      default: {
        const line = { ...shared, data: values, borderWidth: 2, pointRadius: rows.length > manyPoints ? 0 : 3 };
        const fill = stacked && index > 0 ? "-1" : "origin";
        return kind === "area" ? { ...line, fill, backgroundColor: `${colour}38` } : line;
      }
    }
  });
}

export function configOf(props: ChartProps, hidden: string[], theme: Theme): ChartConfiguration {
  const { kind, rows, stacked = false } = props;
  const font = { family: theme.font, size: 12 };
  const axis = (text: string | undefined, lines: boolean) => ({
    stacked,
    title: { display: Boolean(text), text, color: theme.text, font },
    ticks: { color: theme.text, font, ...(kind === "bar" && !lines ? everyLabel : fewLabels(lines ? 7 : 14)) },
    grid: { display: lines, color: theme.grid },
    border: { display: !lines, color: theme.grid },
  });
  return {
    type: kind === "area" ? "line" : kind,
    data: {
      labels: kind === "scatter" ? undefined : rows.map((row) => cellText(cell(row, props.x))),
      datasets: datasetsOf(props, hidden, theme),
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: kind === "pie" || kind === "scatter" ? { mode: "nearest" } : { mode: "index", intersect: false },
      plugins: { tooltip: { titleFont: font, bodyFont: font, boxPadding: 4 } },
      scales:
        kind === "pie"
          ? {}
          : {
              x: axis(props.xLabel, kind === "scatter"),
              y: { ...axis(props.yLabel, true), beginAtZero: kind === "bar" || kind === "area" },
            },
    },
  };
}
