import DOMPurify from "dompurify";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ArenaContent, ArenaToolResult } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { CodeBlock, ValueBlock } from "../markdown/code-block.js";
import { Markdown } from "../markdown/markdown.js";
import { textField } from "../transcript/model.js";
import { FileChip } from "../ui/buttons.js";
import { Icon } from "../ui/icon.js";
import { ErrorNote } from "../ui/notes.js";

export function Result({ name, result }: { name: string; result: ArenaToolResult }) {
  const { success, error, data, structuredContent, files = [] } = result;
  // Often the content is only a caption, and the data is what the tool was run for.
  const showsData = structuredContent.content?.some(
    (item) => item.type === "widget" || item.data.text === data || item.data.text === JSON.stringify(data),
  );
  const element = useRef<HTMLElement>(null);
  useLayoutEffect(() => void element.current?.scrollIntoView({ block: "nearest" }), []);
  return (
    <section class="stack result" aria-label={t().result} ref={element}>
      <div class="heading">
        <h2>{t().result}</h2>
        <code>{name}</code>
        <span class={success ? "badge success" : "badge danger"}>{t().toolStatus[success ? "done" : "failed"]}</span>
      </div>
      <ErrorNote error={error && `${error.message} (${error.code})`} />
      {structuredContent.content?.map(
        (item, index) =>
          // biome-ignore lint/suspicious/noArrayIndexKey: a result never changes
          item.type === "text" && item.data.text !== error?.message && <Text key={index} {...item.data} />,
      )}
      {files.length > 0 && (
        <div class="chips">
          {files
            .map((file) => textField(file, "path"))
            .map((path) => (
              <FileChip key={path} path={path} />
            ))}
        </div>
      )}
      {data !== undefined && (
        <details class="record" open={success && !showsData}>
          <summary class="row">
            <span class="ellipsis">{t().resultData}</span>
            <Icon name="chevron" />
          </summary>
          <div class="stack">
            <ValueBlock value={data} label="" />
          </div>
        </details>
      )}
    </section>
  );
}

function Text({ text, format }: Extract<ArenaContent, { type: "text" }>["data"]) {
  if (format === "html") return <Html text={text} />;
  return format === "markdown" ? <Markdown text={text} /> : <CodeBlock code={text} label={t().output} />;
}

const textTags = "p br hr h2 h3 h4 b strong i em del sub sup code pre blockquote ul ol li table thead tbody tr th td";

/** A tool's HTML, with nothing left that could load, run, link or pose as a control. */
function Html({ text }: { text: string }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const only = {
      ALLOWED_TAGS: textTags.split(" "),
      ALLOWED_ATTR: [],
      ALLOW_ARIA_ATTR: false,
      ALLOW_DATA_ATTR: false,
    };
    element.current?.replaceChildren(DOMPurify.sanitize(text, { ...only, RETURN_DOM_FRAGMENT: true }) ?? text);
  }, [text]);
  return <div class="markdown" ref={element} />;
}
