import type { ArenaObject } from "../../../sdk/index.js";

export interface Column {
  key: string;
  label?: string;
}

export interface Sort {
  key: string;
  direction: "asc" | "desc";
}

/** A row's own value, so that a key such as "constructor" is a key like any other. */
export function cell(row: ArenaObject | undefined, key: string): unknown {
  return row && Object.hasOwn(row, key) ? row[key] : undefined;
}

export function cellText(value: unknown): string {
  if (value === null || value === undefined) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const decimal = /^[-+]?\d+(\.\d+)?$/;

/** One revision's rows. It keeps what sorting and filtering work out, so that typing stays quick. */
export class TableData {
  #searchable: string[] | undefined;
  #sorted: { by: string; order: number[] } | undefined;

  constructor(
    readonly columns: Column[],
    readonly rows: ArenaObject[],
  ) {}

  /** The indices of the rows that hold every word of the filter, in order. */
  select(sort: Sort | undefined, filter: string): number[] {
    const by = JSON.stringify(sort ?? null);
    if (this.#sorted?.by !== by) this.#sorted = { by, order: this.#order(sort) };
    const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length === 0) return this.#sorted.order;
    this.#searchable ??= this.rows.map((row) =>
      this.columns.map(({ key }) => cellText(cell(row, key)).toLowerCase()).join("\n"),
    );
    const searchable = this.#searchable;
    return this.#sorted.order.filter((index) => words.every((word) => searchable[index]?.includes(word)));
  }

  /** Numbers come before text, and empty cells last in either direction. */
  #order(sort: Sort | undefined): number[] {
    if (!sort) return [...this.rows.keys()];
    const numbers: Array<[number, number]> = [];
    const texts = new Map<string, number[]>();
    const empty: number[] = [];
    this.rows.forEach((row, index) => {
      const value = cell(row, sort.key);
      const text = typeof value === "number" ? "" : cellText(value);
      if (typeof value === "number" || decimal.test(text)) numbers.push([Number(value), index]);
      else if (text === "") empty.push(index);
      else if (!texts.get(text)?.push(index)) texts.set(text, [index]);
    });
    const sign = sort.direction === "desc" ? -1 : 1;
    const byNumber = numbers.sort(([a], [b]) => sign * (a - b)).map(([, index]) => index);
    const byText = [...texts].sort(([a], [b]) => sign * collator.compare(a, b)).flatMap(([, indices]) => indices);
    return byNumber.concat(byText, empty);
  }

  /** The rows as a CSV file that spreadsheets open in UTF-8, and in which no text can become a formula. */
  csv(indices: number[]): string {
    const header = this.columns.map(({ key, label }) => label ?? key);
    const lines = [header, ...indices.map((index) => this.columns.map(({ key }) => cell(this.rows[index], key)))];
    return `\ufeff${lines.map((values) => values.map(csvField).join(",")).join("\r\n")}\r\n`;
  }
}

function csvField(value: unknown): string {
  if (typeof value === "number") return String(value);
  // A spreadsheet set to semicolons or tabs starts a cell after each of those too, whatever the quotes say.
  const text = cellText(value).replace(/(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
