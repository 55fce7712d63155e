// ICU4X derives every date pattern from a locale's short, medium and long styles. CLDR also has a
// pattern for each set of fields, which Node uses. These are the ones that differ, for the 56 locales
// that were compared with Node 20 (CLDR 48), by fields and length.

/** @type {Record<string, Record<string, string> | undefined>} */
const FORMS = {
  "en-AU": { "YMDE medium": "E, d MMM y", "MDE medium": "E, d MMM" },
  "en-IN": { "YMD short": "d/M/y", "YMD medium": "d MMM y", "YMDE medium": "E, d MMM, y" },
  "en-NZ": { "MD short": "d/M", "MDE long": "E, d MMMM" },
  "en-IE": {
    "YMD short": "d/M/y",
    "MD short": "d/M",
    "YMDE long": "E d MMMM y",
    "MDE long": "E, d MMMM",
  },
  "en-ZA": {
    "MD short": "MM/dd",
    "YMD long": "d MMMM y",
    "YMDE long": "E, d MMMM y",
    "MDE long": "E, dd MMMM",
  },
  "en-SG": { "MDE long": "E, d MMMM" },
  de: { "YMD short": "d.M.y", "MD short": "d.M.", "YM short": "M/y" },
  "fr-CH": { "MD short": "dd.MM.", "YMDE long": "E, d MMMM y" },
  "fr-BE": { "YMD short": "dd/MM/y", "MD short": "dd/MM" },
  "es-MX": { "YMD short": "d/M/y", "MD short": "d/M", "YM short": "M/y" },
  "es-CO": { "YMD short": "d/M/y", "YMDE medium": "E, d MMM y" },
  "pt-PT": {
    "YMD medium": "d/MM/y",
    "MD medium": "d/MM",
    "YM medium": "MM/y",
    "YMDE long": "E, d 'de' MMMM 'de' y",
    "MDE medium": "E, d/MM",
  },
  nl: { "YMD short": "d-M-y", "MD short": "d-M", "YM short": "M-y" },
  "nl-BE": { "YMD short": "d/M/y", "MD short": "d/M", "YM short": "M/y" },
  pl: { "YMD short": "d.MM.y", "MD short": "d.MM" },
  cs: {
    "YMD short": "d. M. y",
    "MD short": "d. M.",
    "YM short": "M/y",
    "YMD medium": "d. M. y",
    "MD medium": "d. M.",
    "YMDE medium": "E d. M. y",
    "MDE medium": "E d. M.",
  },
  sk: {
    "YMD medium": "d. M. y",
    "MD medium": "d. M.",
    "YM medium": "M/y",
    "YMDE long": "E d. MMMM y",
    "YMDE medium": "E d. M. y",
    "MDE medium": "E d. M.",
  },
  sl: {
    "YMD short": "d. M. y",
    "MD short": "d. M.",
    "YM short": "M/y",
    "YMD long": "d. MMMM y",
    "YMDE long": "E, d. MMMM y",
  },
  hu: { "MD short": "M. d.", "YM short": "y. M." },
  bg: {
    "MD short": "d.MM",
    "YMD medium": "d.MM.y\u202Fг.",
    "MD medium": "d.MM",
    "YM medium": "MM.y\u202Fг.",
    "YMDE medium": "E, d.MM.y\u202Fг.",
    "MDE medium": "E, d.MM",
  },
  sv: { "MD short": "d/M" },
  da: {
    "YMD short": "d.M.y",
    "MD short": "d.M",
    "YM short": "M.y",
    "YMDE long": "E 'den' d. MMMM y",
  },
  nb: { "YMD short": "d.M.y", "YM short": "M.y", "MDE long": "E d. MMMM" },
  fi: {
    "YMD medium": "d.M.y",
    "MD medium": "d.M.",
    "YMDE medium": "E d.M.y",
    "MDE medium": "E d.M.",
  },
  et: { "YMD short": "d.M.y", "MD short": "d.M", "YM short": "M.y", "YMD long": "d. MMMM y" },
  lv: { "YMD short": "d.MM.y.", "YM long": "y. 'g'. MMMM" },
  lt: {
    "MD short": "MM-d",
    "YMD medium": "y-MM-dd",
    "MD medium": "MM-dd",
    "YM medium": "y-MM",
    "YMDE medium": "y-MM-dd, E",
    "MDE medium": "MM-dd, E",
  },
  tr: { "YMD short": "dd.MM.y", "MD short": "d/M", "YM short": "MM/y" },
  hi: { "YMD long": "d MMMM y", "YMDE long": "E, d MMMM y" },
  id: { "YMD short": "d/M/y", "MD short": "d/M", "YM short": "M/y" },
  ms: { "YMD short": "d/M/y", "MD short": "d-M", "YM short": "M-y" },
  vi: {
    "YMD short": "d/M/y",
    "MD short": "d/M",
    "YM short": "M/y",
    "YMD long": "d MMMM, y",
    "YMDE long": "E, d MMMM, y",
  },
  ja: {
    "YMD short": "y/M/d",
    "MD short": "M/d",
    "YM short": "y/M",
    "YMDE medium": "y年M月d日(E)",
    "MDE medium": "M月d日(E)",
  },
  ko: { "YMD short": "y. M. d.", "YM short": "y. M.", "YMDE medium": "y년 MMM d일 (E)" },
};

/** @param {string} tag @param {string} form As in "YMD short". */
export function knownForm(tag, form) {
  const [, language, region] = /^([a-z]+)(?:-[A-Z][a-z]{3})?(-[A-Z]{2})?/.exec(tag) ?? [];
  return FORMS[language + (region ?? "")]?.[form] ?? FORMS[language]?.[form];
}
