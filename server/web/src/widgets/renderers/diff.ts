import type { ArenaObject, ArenaWidget } from "../../sdk/index.js";
import { adopt, el, fill } from "../dom.js";
import type { Renderer } from "../renderer.js";
import { wordsFor } from "../words.js";
import styles from "./diff.css";
import { fold } from "./fold.js";

const maxLines = 5000;

interface Line {
  kind: "added" | "removed" | "hunk" | "same";
  text: string;
  number?: number;
}

function parse(diff: string): Line[] {
  const texts = diff.replace(/\r?\n$/, "").split(/\r?\n/);
  const firstHunk = texts.findIndex((text) => text.startsWith("@@"));
  let [before, after] = [1, 1];
  return texts.slice(Math.max(0, firstHunk)).map((text): Line => {
    const hunk = text.match(/^@@ -(\d+)\S* \+(\d+)/);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    if (text.startsWith("@@") || text.startsWith("\\")) return { kind: "hunk", text };
    if (text.startsWith("+")) return { kind: "added", text, number: after++ };
    if (text.startsWith("-")) return { kind: "removed", text, number: before++ };
    before++;
    return { kind: "same", text, number: after++ };
  });
}

export const renderDiff: Renderer = (container, first, api) => {
  adopt(container, styles);
  const [summary, code] = [el("summary"), el("div", { className: "code diff", tabIndex: 0 })];
  const note = el("p", "note", wordsFor(container).truncated);
  const folded = fold(api, summary, code, note);
  let drawn: ArenaObject | undefined;
  const update = (widget: ArenaWidget) => {
    folded.update(widget);
    if (widget.props === drawn) return;
    drawn = widget.props;
    const lines = parse(String(drawn.diff));
    const count = (kind: Line["kind"]) => lines.filter((line) => line.kind === kind).length;
    const path = el("code", "grow", String(drawn.path ?? ""));
    fill(summary, path, el("span", "done", `+${count("added")}`), el("span", "failed", `−${count("removed")}`));
    const rows = lines
      .slice(0, maxLines)
      .map(({ kind, text, number }) => el("div", { className: kind, "data-line": String(number ?? "") }, text || " "));
    fill(code, ...rows);
    note.hidden = drawn.truncated !== true && lines.length <= maxLines;
  };
  update(first);
  fill(container, folded.element);
  return { update };
};
