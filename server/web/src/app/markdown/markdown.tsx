import { Lexer, type Token } from "marked";
import { useMemo, useRef } from "preact/hooks";
import { memo } from "../ui/components.js";
import { draw } from "./tokens.js";

/** How many of the last blocks more text can still change: a list, the blank line after it, and its next item. */
const openBlocks = 3;

const Block = memo(({ token, folder }: { token: Token; folder: string }) => <>{draw([token], folder)}</>);

interface Props {
  text: string;
  streaming?: boolean;
  folder?: string;
}

export function Markdown({ text, streaming = false, folder = "" }: Props) {
  const previous = useRef<Token[]>([]);
  const tokens = useMemo(() => {
    previous.current = lex(text.replace(/\r\n?/g, "\n"), streaming ? previous.current.slice(0, -openBlocks) : []);
    return previous.current;
  }, [text, streaming]);
  return (
    <div class="markdown">
      {tokens.map((token, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: blocks are only added at the end
        <Block key={index} token={token} folder={folder} />
      ))}
    </div>
  );
}

/** Reads only what follows the settled blocks, which keep their identity and so are not drawn again. */
function lex(text: string, settled: Token[]): Token[] {
  const start = settled.map((token) => token.raw).join("");
  const read = (source: string) => new Lexer({ gfm: true, breaks: true }).lex(source);
  return text.startsWith(start) ? [...settled, ...read(text.slice(start.length))] : read(text);
}
