import { t } from "../i18n/index.js";
import { chooseLanguage, chooseTheme, language, languages, theme, themes } from "../state/preferences.js";
import { IconButton } from "../ui/buttons.js";

const languageNames = { en: "English", zh: "中文" };

export function Switches() {
  return (
    <div class="switches">
      <fieldset class="segmented" aria-label={t().theme}>
        {themes.map((name) => (
          <IconButton
            key={name}
            icon={name}
            label={t().themes[name]}
            pressed={theme.value === name}
            onClick={() => chooseTheme(name)}
          />
        ))}
      </fieldset>
      <fieldset class="segmented" aria-label={t().language}>
        {languages.map((name) => (
          <button
            key={name}
            type="button"
            lang={name}
            aria-pressed={language.value === name}
            onClick={() => chooseLanguage(name)}
          >
            {languageNames[name]}
          </button>
        ))}
      </fieldset>
    </div>
  );
}
