import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ArenaSession } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import type { Transcript } from "../transcript/model.js";
import { IconButton } from "../ui/buttons.js";
import { TurnView } from "./turn-view.js";

/** How many turns are drawn at first, and with each request for more. */
const turnsAtOnce = 40;
const nearEndPixels = 32;

interface Props {
  transcript: Transcript;
  session: ArenaSession;
  onContinue: () => void;
  onCompact: () => void;
  onSubmit: (event: CustomEvent<{ widgetId: string }>) => void;
}

export function TranscriptView({ transcript: { earlier, latest }, session, onContinue, onCompact, onSubmit }: Props) {
  const turns = latest ? [...earlier, latest] : earlier;
  const [first, setFirst] = useState(Math.max(0, turns.length - turnsAtOnce));
  const { scroller, content, atEnd, toEnd } = useFollowing(turns.length);
  const showEarlier = () => {
    const anchor = content.current?.querySelector(".turn");
    setFirst(Math.max(0, first - turnsAtOnce));
    requestAnimationFrame(() => anchor?.scrollIntoView());
    scroller.current?.focus();
  };
  const widgetEvents = { "onarena-submit": onSubmit };
  return (
    <div class="transcript">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it */}
      <section class="scroller" ref={scroller} aria-label={t().conversation} tabIndex={0}>
        <div class="column" ref={content} {...widgetEvents}>
          {first > 0 && (
            <button type="button" class="button small earlier" onClick={showEarlier}>
              {t().showEarlier}
            </button>
          )}
          {turns.slice(first).map((turn, index) => (
            <TurnView
              // biome-ignore lint/suspicious/noArrayIndexKey: a turn never changes its place
              key={first + index}
              turn={turn}
              session={session}
              onContinue={turn === latest ? onContinue : undefined}
              onCompact={turn === latest ? onCompact : undefined}
            />
          ))}
        </div>
      </section>
      {!atEnd && <IconButton icon="down" label={t().jumpToEnd} onClick={toEnd} />}
    </div>
  );
}

/** Keeps the end in view as the content grows, until the reader scrolls up. A new turn follows again. */
function useFollowing(turnCount: number) {
  const scroller = useRef<HTMLElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const [atEnd, setAtEnd] = useState(true);
  const toEnd = () => {
    following.current = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  };
  // biome-ignore lint/correctness/useExhaustiveDependencies: it runs for each new turn
  useLayoutEffect(toEnd, [turnCount]);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || !content.current) return;
    let lastTop = element.scrollTop;
    const measure = () => {
      const isNearEnd = element.scrollHeight - element.scrollTop - element.clientHeight < nearEndPixels;
      if (isNearEnd || element.scrollTop < lastTop) following.current = isNearEnd;
      lastTop = element.scrollTop;
      setAtEnd(following.current);
    };
    const observer = new ResizeObserver(() => {
      if (following.current) element.scrollTop = element.scrollHeight;
      measure();
    });
    // What the reader unfolds should stay where it is.
    const hold = ({ target }: Event) => {
      if (target instanceof Element && target.closest("[aria-expanded=false]")) following.current = false;
    };
    observer.observe(element);
    observer.observe(content.current);
    element.addEventListener("scroll", measure, { passive: true });
    element.addEventListener("click", hold, { capture: true });
    return () => observer.disconnect();
  }, []);
  return { scroller, content, atEnd, toEnd };
}
