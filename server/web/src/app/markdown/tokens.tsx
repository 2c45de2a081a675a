// Markdown becomes elements directly and never passes through HTML, so no text can turn into markup.
import type { MarkedToken, Token, Tokens } from "marked";
import { type ComponentChildren, h } from "preact";
import { t } from "../i18n/index.js";
import { CodeBlock } from "./code-block.js";
import { MarkdownLink } from "./link.js";

export function draw(tokens: Token[], folder: string): ComponentChildren {
  return tokens.map((token) => drawToken(token as MarkedToken, folder));
}

function drawToken(token: MarkedToken, folder: string): ComponentChildren {
  const inner = "tokens" in token && token.tokens ? draw(token.tokens, folder) : undefined;
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p dir="auto">{inner}</p>;
    case "heading":
      // The page's title is the only first-level heading.
      return h(`h${Math.min(6, Math.max(2, token.depth))}`, { class: `depth-${token.depth}`, dir: "auto" }, inner);
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, inner);
    case "hr":
    case "br":
      return h(token.type, null);
    case "code":
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0]} />;
    case "codespan":
      return <code>{token.text}</code>;
    case "list":
      return token.ordered ? (
        <ol start={token.start === "" ? 1 : token.start}>{draw(token.items, folder)}</ol>
      ) : (
        <ul>{draw(token.items, folder)}</ul>
      );
    case "list_item":
      return <li class={token.task ? "task" : undefined}>{inner}</li>;
    case "checkbox":
      return <input type="checkbox" checked={token.checked} disabled aria-label={t().toolStatus.done} />;
    case "table":
      return drawTable(token, folder);
    case "link":
    case "image":
      // An image is only linked to: loading it would tell another host what the address holds.
      return (
        <MarkdownLink href={decode(token.href)} title={token.title} folder={folder}>
          {token.type === "image" ? t().imageLink(token.text || token.href) : inner}
        </MarkdownLink>
      );
    case "html":
      return token.block ? <p class="verbatim">{token.text.trimEnd()}</p> : token.text;
    case "escape":
      return token.text;
    case "text":
      return inner ?? decode(token.raw);
  }
}

function drawTable({ header, rows }: Tokens.Table, folder: string): ComponentChildren {
  const row = (tag: "th" | "td", cells: Tokens.TableCell[]) =>
    h(
      "tr",
      null,
      cells.map(({ align, tokens }) => h(tag, { class: align ? `align-${align}` : undefined }, draw(tokens, folder))),
    );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it
    <div class="table-scroll" tabIndex={0}>
      <table>
        <thead>{row("th", header)}</thead>
        <tbody>{rows.map((cells) => row("td", cells))}</tbody>
      </table>
    </div>
  );
}

function decode(text: string): string {
  return text.replace(
    /&#?\w{1,32};/g,
    (entity) => new DOMParser().parseFromString(`<body>${entity}`, "text/html").body.textContent ?? entity,
  );
}
