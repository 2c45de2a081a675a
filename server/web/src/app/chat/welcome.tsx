import { t } from "../i18n/index.js";
import { config } from "../state/server.js";
import { Icon } from "../ui/icon.js";
import { Setup } from "./setup.js";

/** What an empty chat shows. */
export function Welcome({ onPick }: { onPick: (prompt: string) => void }) {
  const { setup, scripted } = config.value ?? {};
  return (
    <div class="scroller welcome">
      {setup ? (
        <div class="column">
          <Setup />
        </div>
      ) : (
        <div class="column greeting">
          <Icon name="logo" />
          <h2>{t().welcome}</h2>
          <p>{scripted ? t().scriptedHint : t().welcomeHint}</p>
          <div class="suggestions">
            {(scripted ? [t().playDemo] : t().suggestions).map((prompt) => (
              <button key={prompt} type="button" class="button" onClick={() => onPick(prompt)}>
                {prompt}
              </button>
            ))}
          </div>
        </div>
      )}
    </div>
  );
}
