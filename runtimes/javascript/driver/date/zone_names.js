// Where Node 20 names a time zone otherwise than ICU4X does.

/** Node takes these sets of rules for the cities that follow them. */
export const RULES_OF_CITIES = new Map([
  ["CST6CDT", "America/Chicago"],
  ["EST5EDT", "America/New_York"],
  ["MST7MDT", "America/Denver"],
  ["PST8PDT", "America/Los_Angeles"],
]);

/** Zones that have been renamed, and that Node reports by their old names. */
const OLD_IDS = new Map([
  ["Africa/Asmara", "Africa/Asmera"],
  ["America/Argentina/Buenos_Aires", "America/Buenos_Aires"],
  ["America/Argentina/Catamarca", "America/Catamarca"],
  ["America/Argentina/Cordoba", "America/Cordoba"],
  ["America/Argentina/Jujuy", "America/Jujuy"],
  ["America/Argentina/Mendoza", "America/Mendoza"],
  ["America/Atikokan", "America/Coral_Harbour"],
  ["America/Indiana/Indianapolis", "America/Indianapolis"],
  ["America/Kentucky/Louisville", "America/Louisville"],
  ["America/Nuuk", "America/Godthab"],
  ["Asia/Ho_Chi_Minh", "Asia/Saigon"],
  ["Asia/Kathmandu", "Asia/Katmandu"],
  ["Asia/Kolkata", "Asia/Calcutta"],
  ["Asia/Yangon", "Asia/Rangoon"],
  ["Atlantic/Faroe", "Atlantic/Faeroe"],
  ["Etc/GMT", "UTC"],
  ["Etc/UTC", "UTC"],
  ["Europe/Kyiv", "Europe/Kiev"],
  ["Pacific/Chuuk", "Pacific/Truk"],
  ["Pacific/Kanton", "Pacific/Enderbury"],
  ["Pacific/Pohnpei", "Pacific/Ponape"],
]);

const OLD_WORDS = new Map([
  ["American Samoa Time", "American Samoa Standard Time"],
  ["French Southern Territories Time", "French Southern & Antarctic Time"],
  ["Hawaii Time", "Hawaii-Aleutian Standard Time"],
  ["West Samoa Daylight Time", "Samoa Daylight Time"],
  ["West Samoa Standard Time", "Samoa Standard Time"],
]);

/** The regions whose summer time Node calls daylight time. */
const HAS_DAYLIGHT_TIME =
  /^(Alaska|Arabian|Atlantic|Australian|Central|Chatham|China|Cuba|Eastern|Hawaii|Iran|Israel|Japan|Korean|Lord Howe|Mexican|Mountain|New Zealand|Newfoundland|Norfolk|Pacific|Samoa|Taiwan)/;

/** @param {string} id */
export const idInNode = (id) => OLD_IDS.get(id) ?? id;

/** @param {string} words Such as "Moscow Daylight Time". */
export const wordsInNode = (words) =>
  OLD_WORDS.get(words) ??
  (HAS_DAYLIGHT_TIME.test(words) ? words : words.replace("Daylight", "Summer"));
