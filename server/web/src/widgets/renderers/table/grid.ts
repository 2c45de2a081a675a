import { adopt, el, fill } from "../../dom.js";
import { wordsFor } from "../../words.js";
import { cell, cellText, type Sort, type TableData } from "./data.js";
import styles from "./table.css";

const rowHeight = 34; // as in the stylesheet
const visibleRows = 12;
const spareRows = 10;
const sampledRows = 200;

interface GridActions {
  sortBy(key: string): void;
  /** Without an index, it is about all rows that are shown. */
  select(selected: boolean, index?: number): void;
}

/** A table that has elements only for the rows in and near view. Without actions it only shows. */
export class Grid {
  readonly #scroller = el("div", { className: "grid", tabIndex: 0, onscroll: () => this.#paint() });
  readonly #table = el("table");
  readonly #head = el("thead");
  readonly #body = el("tbody");
  readonly #all = el("input", { type: "checkbox" });
  readonly #drawn = new Map<number, HTMLTableRowElement>(); // by place in the order
  readonly #actions: GridActions | undefined;
  #data: TableData | undefined;
  #order: number[] = [];
  #selected = new Set<number>();
  #numeric: boolean[] = [];
  #layout = "";

  constructor(parent: HTMLElement, label: string, actions?: GridActions) {
    adopt(parent, styles);
    this.#actions = actions;
    this.#table.ariaLabel = label;
    this.#all.ariaLabel = wordsFor(parent).selectAll;
    this.#all.onchange = () => actions?.select(this.#all.checked);
    fill(this.#table, this.#head, this.#body);
    fill(this.#scroller, this.#table);
    parent.append(this.#scroller);
  }

  show(data: TableData, order: number[], sort?: Sort, selected = new Set<number>()): void {
    if (data !== this.#data) this.#layOut(data);
    if (data !== this.#data || order !== this.#order) {
      if (data === this.#data) this.#scroller.scrollTop = 0;
      this.#drawn.clear();
      fill(this.#body);
    }
    [this.#data, this.#order, this.#selected] = [data, order, selected];
    this.#table.ariaRowCount = String(order.length + 1);
    for (const header of this.#head.querySelectorAll<HTMLElement>("th[data-key]")) {
      header.ariaSort = sort && header.dataset.key === sort.key ? `${sort.direction}ending` : null;
    }
    this.#all.checked =
      order.length > 0 && selected.size >= order.length && order.every((index) => selected.has(index));
    this.#all.indeterminate = !this.#all.checked && selected.size > 0;
    this.#paint();
  }

  /** Columns get fixed widths from a sample, so that they hold still while the rows scroll. */
  #layOut({ columns, rows }: TableData): void {
    const sample = [...rows.slice(0, sampledRows), ...rows.slice(-sampledRows)];
    const values = columns.map(({ key }) =>
      sample.map((row) => cell(row, key)).filter((value) => cellText(value) !== ""),
    );
    this.#numeric = values.map((column) => column.length > 0 && column.every((value) => typeof value === "number"));
    const widths = columns.map(({ key, label }, i) =>
      Math.min(
        44,
        Math.max(breadth(label ?? key) + 3, ...(values[i] ?? []).map((value) => breadth(cellText(value)))) + 4,
      ),
    );
    const layout = JSON.stringify([columns, this.#numeric]);
    if (layout !== this.#layout) this.#drawHead(columns);
    this.#layout = layout;
    this.#head.querySelectorAll<HTMLElement>("th[data-key]").forEach((header, i) => {
      header.style.width = `${widths[i]}ch`;
    });
  }

  #drawHead(columns: TableData["columns"]): void {
    const actions = this.#actions;
    const headers = columns.map(({ key, label = key }, i) =>
      el(
        "th",
        { scope: "col", className: this.#numeric[i] ? "number" : undefined, "data-key": key },
        actions ? el("button", { type: "button", onclick: () => actions.sortBy(key) }, label) : label,
      ),
    );
    fill(this.#head, el("tr", "", actions && el("td", "pick", this.#all), ...headers));
  }

  /** Rows that stay in range keep their elements, and so the focus. */
  #paint(): void {
    const top = Math.min(Math.floor(this.#scroller.scrollTop / rowHeight), this.#order.length - visibleRows);
    const first = Math.max(0, top - spareRows);
    const end = Math.min(this.#order.length, first + visibleRows + 2 * spareRows);
    for (const [place, row] of this.#drawn) {
      if ((place < first || place >= end) && this.#drawn.delete(place)) row.remove();
    }
    for (let place = end - 1; place >= first; place--) {
      const index = this.#order[place] ?? 0;
      let row = this.#drawn.get(place);
      if (!row) {
        row = this.#row(place, index);
        this.#body.insertBefore(row, this.#drawn.get(place + 1) ?? null);
        this.#drawn.set(place, row);
      }
      const box = row.querySelector("input");
      if (box) box.checked = this.#selected.has(index);
    }
    this.#body.style.setProperty("--above", `${first * rowHeight}px`);
    this.#body.style.setProperty("--below", `${(this.#order.length - end) * rowHeight}px`);
  }

  #row(place: number, index: number): HTMLTableRowElement {
    const cells = (this.#data?.columns ?? []).map(({ key }, i) => {
      const text = cellText(cell(this.#data?.rows[index], key)).slice(0, 2000);
      return el(
        "td",
        { className: this.#numeric[i] ? "number" : undefined, title: text.length > 24 ? text : undefined },
        text,
      );
    });
    const box = el("input", { type: "checkbox", ariaLabel: wordsFor(this.#scroller).selectRow(index + 1) });
    box.onchange = () => this.#actions?.select(box.checked, index);
    return el("tr", { ariaRowIndex: String(place + 2) }, this.#actions && el("td", "pick", box), ...cells);
  }
}

/** About how many digits' width a text takes. */
function breadth(text: string): number {
  return text.slice(0, 50).replace(/[\u2e80-\uffff]/g, "xx").length;
}
