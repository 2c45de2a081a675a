import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n/index.js";
import { announce } from "../state/announcer.js";
import { openFile, showDrawer } from "../state/layout.js";
import { navigate } from "../state/router.js";
import { Icon, type IconName } from "./icon.js";

interface IconButtonProps {
  icon: IconName;
  label: string;
  onClick: () => void;
  pressed?: boolean;
  expanded?: boolean;
}

export function IconButton({ icon, label, onClick, pressed, expanded }: IconButtonProps) {
  return (
    <button
      type="button"
      class="icon-button"
      aria-label={label}
      title={label}
      aria-pressed={pressed}
      aria-expanded={expanded}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [outcome, setOutcome] = useState<"copied" | "copyFailed">();
  useEffect(() => {
    if (!outcome) return;
    announce(t()[outcome]);
    const timer = setTimeout(() => setOutcome(undefined), 2000);
    return () => clearTimeout(timer);
  }, [outcome]);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("copied");
    } catch {
      setOutcome("copyFailed"); // Pages served over plain HTTP have no clipboard.
    }
  };
  return (
    <span class="copy">
      {outcome === "copyFailed" && t().copyFailed}
      <IconButton icon={outcome === "copied" ? "check" : "copy"} label={label} onClick={copy} />
    </span>
  );
}

export function FileChip({ path, name = path }: { path: string; name?: string }) {
  return (
    <button type="button" class="chip" aria-label={t().openFile(name)} onClick={() => openFile(path)}>
      <Icon name="file" />
      <span class="ellipsis">{name}</span>
    </button>
  );
}

interface LinkProps {
  href: string;
  class?: string;
  current?: boolean;
  children: ComponentChildren;
}

/** A link to a page of the app. */
export function Link({ href, class: className, current, children }: LinkProps) {
  const follow = (event: MouseEvent) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    showDrawer(false);
    navigate(href);
  };
  return (
    <a href={href} class={className} aria-current={current ? "page" : undefined} onClick={follow}>
      {children}
    </a>
  );
}
