import { language } from "../../state/preferences.js";
import { type ConsoleWords, en } from "./en.js";
import { zh } from "./zh.js";

/** The console's own words, which load with it. */
export const w = (): ConsoleWords => (language.value === "zh" ? zh : en);
