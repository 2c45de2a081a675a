import { t } from "../i18n/index.js";
import type { Turn } from "../transcript/model.js";
import { FileChip } from "../ui/buttons.js";

export function PromptView({ prompt, attachments }: Pick<Turn, "prompt" | "attachments">) {
  if (!prompt && attachments.length === 0) return null;
  return (
    <article class="prompt" aria-label={t().you}>
      {attachments.length > 0 && (
        <div class="chips">
          {attachments.map(({ name, path }) => (
            <FileChip key={path} path={path} name={name} />
          ))}
        </div>
      )}
      {prompt && <p dir="auto">{prompt}</p>}
    </article>
  );
}
