import { effect, signal } from "@preact/signals";
import { keep, recall } from "./storage.js";

export const themes = ["system", "light", "dark"] as const;
export const languages = ["en", "zh"] as const;
type Theme = (typeof themes)[number];
type Language = (typeof languages)[number];

export const theme = signal<Theme>(themes.find((name) => name === recall("localStorage", "theme")) ?? "system");

export const language = signal<Language>(
  [recall("localStorage", "language"), ...navigator.languages].flatMap((tag) =>
    languages.filter((name) => name === tag.split("-")[0]),
  )[0] ?? "en",
);

export function chooseTheme(choice: Theme): void {
  theme.value = choice;
  keep("localStorage", "theme", choice);
}

export function chooseLanguage(choice: Language): void {
  language.value = choice;
  keep("localStorage", "language", choice);
}

effect(() => {
  document.documentElement.dataset.theme = theme.value;
  document.documentElement.lang = language.value === "zh" ? "zh-CN" : "en";
});
