// Controls, format and direction marks, and everything blank other than a space, a tab or a line feed.
const hidden = /((?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

export const hasHidden = (text: string) => hidden.test(text);

/** Text in the order in which a program reads it, with each invisible character shown as its code point. */
export function Revealed({ text }: { text: string }) {
  const codePoint = (character: string) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
  return (
    <bdo dir="ltr" class="revealed">
      {text.split(hidden).map((piece, index) =>
        // biome-ignore lint/suspicious/noArrayIndexKey: the pieces never move
        index % 2 === 1 ? <mark key={index}>{codePoint(piece)}</mark> : piece,
      )}
    </bdo>
  );
}
