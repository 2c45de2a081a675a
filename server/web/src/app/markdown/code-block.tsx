import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n/index.js";
import { CopyButton } from "../ui/buttons.js";
import { formatValue } from "../ui/format.js";

const highlightLimit = 100_000;
const shownAtFirst = 200_000;
const highlightEveryMs = 120;

interface Props {
  code: string;
  language?: string;
  label?: string;
}

export function CodeBlock({ code, language = "", label = language }: Props) {
  const [whole, setWhole] = useState(false);
  const isCut = !whole && code.length > shownAtFirst;
  const element = useHighlighted(isCut ? code.slice(0, shownAtFirst) : code, language);
  return (
    <div class="code-block">
      <div class="code-head">
        <span class="ellipsis">{label}</span>
        <CopyButton text={code} label={t().copyCode} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it */}
      <pre tabIndex={0}>
        <code ref={element} />
      </pre>
      {isCut && (
        <button type="button" class="button small" onClick={() => setWhole(true)}>
          {t().showAll}
        </button>
      )}
    </div>
  );
}

export function ValueBlock({ value, label }: { value: unknown; label: string }) {
  return <CodeBlock code={formatValue(value)} language={typeof value === "string" ? "" : "json"} label={label} />;
}

/** Fills an element with the code. Streamed text shows at once, and its colours follow a few times a second. */
function useHighlighted(code: string, language: string) {
  const element = useRef<HTMLElement>(null);
  const latest = useRef({ code: "", language, scheduled: false });
  useLayoutEffect(() => {
    const state = latest.current;
    const isGrowing = state.code !== "" && code.startsWith(state.code) && language === state.language;
    if (isGrowing) element.current?.append(code.slice(state.code.length));
    else element.current?.replaceChildren(code);
    Object.assign(state, { code, language });
    if (state.scheduled || !language || code.length > highlightLimit) return;
    state.scheduled = true;
    const colour = async () => {
      // Without the highlighter the code stays plain, which loses nothing.
      const highlighter = await import("./highlight.js").catch(() => undefined);
      state.scheduled = false;
      const spans = element.current && highlighter?.highlight(state.code, state.language);
      if (spans) element.current?.replaceChildren(spans);
    };
    // Longer code takes longer to colour, so it is coloured less often.
    setTimeout(colour, isGrowing ? highlightEveryMs + code.length / 50 : 0);
  }, [code, language]);
  return element;
}
