import type { ComponentChildren } from "preact";
import { openFile } from "../state/layout.js";
import { unescapePath } from "../state/router.js";

const webSchemes = new Set(["http:", "https:", "mailto:"]);
const fileBase = "file:///";

interface Props {
  href: string;
  title?: string | null;
  /** The workspace folder that a relative link starts from, with its final slash. */
  folder: string;
  children: ComponentChildren;
}

/** A web address opens in a tab of its own and a workspace path in the viewer. Anything else stays text. */
export function MarkdownLink({ href, title, folder, children }: Props) {
  const target = href.replace(/^\/\//, "https://").replace(/^(sandbox:|~(?=\/))/, "");
  const base = fileBase + folder.split("/").map(encodeURIComponent).join("/");
  const url = URL.canParse(target, base) ? new URL(target, base) : undefined;
  if (url && webSchemes.has(url.protocol)) {
    return (
      <a href={url.href} title={title ?? url.href} target="_blank" rel="noopener noreferrer">
        {children}
      </a>
    );
  }
  if (url?.protocol !== "file:" || url.pathname.endsWith("/")) return <>{children}</>;
  const path = unescapePath(url.pathname.replace(/^\/api\/chat\/sessions\/[^/]+\/workspace/, ""));
  const open = (event: MouseEvent) => {
    event.preventDefault();
    openFile(path);
  };
  return (
    <a href={`#${url.pathname}`} title={title ?? path} onClick={open}>
      {children}
    </a>
  );
}
