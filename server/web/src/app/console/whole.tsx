import { t } from "../i18n/index.js";
import { hasHidden, Revealed } from "../requests/revealed.js";

/** Text that is about to be trusted: none of it is cut, scrolled away or invisible. */
export function Whole({ text }: { text: string }) {
  const lines = text.replaceAll("\r\n", "\n");
  return (
    <>
      <pre class="whole">
        <Revealed text={lines} />
      </pre>
      {hasHidden(lines) && <p class="caution">{t().hiddenCharacters}</p>}
    </>
  );
}
