import { t } from "../i18n/index.js";
import { CodeBlock } from "../markdown/code-block.js";
import { playgroundPath } from "../state/router.js";
import { config } from "../state/server.js";
import { Link } from "../ui/buttons.js";
import { Icon } from "../ui/icon.js";

/** How to connect a model. It shows only while the server has none. */
export function Setup() {
  const missing = config.value?.setup;
  if (!missing) return null;
  return (
    <section class="setup" aria-label={t().setupTitle}>
      <h2>{t().setupTitle}</h2>
      <p>{t().setupIntro}</p>
      <CodeBlock label={t().setupHosted} code="ARENA_MODEL=openai/gpt-5 OPENAI_API_KEY=... arena serve" />
      <CodeBlock
        label={t().setupLocal}
        code="ARENA_MODEL=llama3.2 ARENA_API_BASE=http://localhost:11434/v1 arena serve"
      />
      <CodeBlock label={t().setupScripted} code="ARENA_MODEL=mock/widgets arena serve" />
      <p class="hint">
        {t().serverSays} {missing}
      </p>
      <Link href={playgroundPath} class="button primary">
        <Icon name="flask" />
        {t().tryPlayground}
      </Link>
    </section>
  );
}
