// `toLocaleLowerCase` and `toLocaleUpperCase`, given a locale.

import { callForText } from "../services.js";
import { canonicalList } from "./tags.js";

const HAVE_OWN_RULES = new Set(["az", "el", "lt", "tr"]);

/** @param {string} text @param {unknown} locales @param {boolean} upper */
export function changeCase(text, locales, upper) {
  const locale = canonicalList(locales)[0]?.split("-")[0];
  if (!HAVE_OWN_RULES.has(locale)) return upper ? text.toUpperCase() : text.toLowerCase();
  // The host takes no half of a surrogate pair.
  return text.replace(/\P{Surrogate}+/gu, (run) =>
    callForText("change_case", { locale, upper }, run),
  );
}
