import { language } from "../state/preferences.js";
import { en, type Words } from "./en.js";
import { zh } from "./zh.js";

/** The words of the chosen language. A component that reads them is drawn again when the language changes. */
export const t = (): Words => (language.value === "zh" ? zh : en);
