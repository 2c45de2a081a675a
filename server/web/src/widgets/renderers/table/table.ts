import type { ArenaObject, ArenaWidget } from "../../../sdk/index.js";
import { el, fill, iconButton, save } from "../../dom.js";
import type { Renderer } from "../../renderer.js";
import { wordsFor } from "../../words.js";
import { reloadButton } from "../reload.js";
import { type Column, type Sort, TableData } from "./data.js";
import { Grid } from "./grid.js";

// Both keep well within the server's default budgets for state and context.
const maxSelected = 5000;
const maxContextBytes = 12_000;
const typingPauseMs = 250;

interface State {
  sort?: Sort;
  filter?: string;
  selected?: number[];
}

/** What the model is told of a selection: how many rows, and as many of them as fit. */
function contextOf(rows: ArenaObject[], selected: number[]): ArenaObject {
  const selectedRows: unknown[] = [];
  let room = maxContextBytes;
  for (const index of selected) {
    room -= new TextEncoder().encode(JSON.stringify(rows[index])).length + 1;
    if (room < 0) break;
    selectedRows.push(rows[index]);
  }
  return { selectedCount: selected.length, selectedRows };
}

export const renderTable: Renderer = (container, first, api) => {
  const words = wordsFor(container);
  let [widget, data, state, order, orderedBy] = [first, new TableData([], []), {} as State, [] as number[], ""];
  let typing: number | undefined;
  const title = () => String(widget.props.title ?? words.types.table);

  const change = (changes: State) =>
    api.attempt(api.setState({ ...state, filter: filter.value || undefined, ...changes }));
  const oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(() => {
      typing = undefined;
      change({});
    }, typingPauseMs);
    draw();
  };
  const filter = el("input", {
    type: "search",
    maxLength: 200,
    placeholder: words.filter,
    ariaLabel: words.filter,
    oninput,
  });
  const count = el("span", { className: "muted grow", role: "status" });
  const reload = reloadButton(words.reload, first.widgetId, api);
  const exportCsv = () => save(`${title()}.csv`, new Blob([data.csv(order)], { type: "text/csv" }));
  fill(
    container,
    el("div", "toolbar row", filter, count, reload.element, iconButton("download", words.exportCsv, exportCsv)),
  );

  const grid = new Grid(container, title(), {
    sortBy(key) {
      const now = state.sort?.key === key ? state.sort.direction : undefined;
      change({ sort: now === "desc" ? undefined : { key, direction: now ? "desc" : "asc" } });
    },
    select(on, index) {
      const touched = new Set(index === undefined ? order : [index]);
      const others = selection().filter((other) => !touched.has(other));
      const selected = on ? [...others, ...touched].sort((a, b) => a - b) : others;
      if (selected.length > maxSelected) {
        draw();
        api.attempt(Promise.reject(new Error(words.tooManySelected(maxSelected.toLocaleString()))));
        return;
      }
      change({ selected });
      api.attempt(api.setContext(contextOf(data.rows, selected)));
    },
  });
  const nothing = el("p", "nothing muted", words.noRows);
  container.append(nothing);

  const selection = () => (state.selected ?? []).filter((index) => index < data.rows.length);
  function draw(): void {
    const by = JSON.stringify([state.sort, filter.value]);
    if (by !== orderedBy) [order, orderedBy] = [data.select(state.sort, filter.value), by];
    const selected = new Set(selection());
    grid.show(data, order, state.sort, selected);
    const rows = words.rows(order.length.toLocaleString(), data.rows.length.toLocaleString());
    count.textContent = selected.size > 0 ? `${rows} · ${words.selected(selected.size.toLocaleString())}` : rows;
    nothing.hidden = order.length > 0;
  }
  function update(next: ArenaWidget): void {
    const { columns, rows } = next.props as { columns: Column[]; rows: ArenaObject[] };
    if (columns !== data.columns || rows !== data.rows) [data, orderedBy] = [new TableData(columns, rows), ""];
    [widget, state] = [next, next.state];
    if (typing === undefined) filter.value = state.filter ?? "";
    reload.update(next);
    draw();
  }
  api.signal.addEventListener("abort", () => clearTimeout(typing));
  update(first);
  return { update };
};
