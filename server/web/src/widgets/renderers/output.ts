import type { ArenaObject, ArenaWidget } from "../../sdk/index.js";
import { adopt, el, fill } from "../dom.js";
import type { Renderer } from "../renderer.js";
import { wordsFor } from "../words.js";
import { fold } from "./fold.js";
import styles from "./output.css";

// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal escapes are what it is for
const escapes = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?|[()].|.)/g;

/** What a terminal would leave of the text: no escapes, and only the last drawing of a progress bar. */
function plain(text: string): string {
  return text
    .replace(escapes, "")
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n");
}

export const renderOutput: Renderer = (container, first, api) => {
  adopt(container, styles);
  const words = wordsFor(container);
  const [summary, log] = [el("summary"), el("pre", { className: "code output", tabIndex: 0 })];
  const note = el("p", "note", words.truncated);
  const folded = fold(api, summary, note, log);
  fill(container, folded.element);
  let drawn: ArenaObject | undefined;
  const update = (widget: ArenaWidget) => {
    folded.update(widget);
    if (widget.props === drawn) return;
    drawn = widget.props;
    const { command, chunks, status, exitCode, truncated } = drawn;
    const outcome = status === "done" ? "done" : "failed";
    const ending = typeof exitCode === "number" ? words.exitCode(exitCode) : words.status[outcome];
    // A command whose process died says "running" for good, so only an end is shown.
    fill(
      summary,
      el("code", "grow", String(command ?? words.output)),
      status !== "running" && el("span", outcome, ending),
    );
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 24;
    log.textContent = plain((chunks as string[]).join(""));
    [log.hidden, note.hidden] = [log.textContent === "", truncated !== true];
    if (following) log.scrollTop = log.scrollHeight;
  };
  update(first);
  return { update };
};
