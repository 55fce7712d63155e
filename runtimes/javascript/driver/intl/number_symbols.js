// The symbols of numbers that ICU4X has no data for.

/** By language. Any other writes "NaN". @type {Record<string, string>} */
const NOT_A_NUMBER = {
  am: "በቁጥር\u00a0ሊገለጽ\u00a0የማይችል",
  ar: "ليس\u00a0رقمًا",
  ce: "Терхьаш\u00a0дац",
  cv: "хисеп\u00a0мар",
  dz: "ཨང་མད",
  ee: "mnn",
  fa: "ناعدد",
  fi: "epäluku",
  ga: "Nuimh",
  hy: "ՈչԹ",
  ka: "არ\u00a0არის\u00a0რიცხვი",
  kk: "сан\u00a0емес",
  ky: "сан\u00a0эмес",
  lo: "ບໍ່​ແມ່ນ​ໂຕ​ເລກ",
  lv: "NS",
  my: "ဂဏန်းမဟုတ်သော",
  os: "НН",
  ru: "не\u00a0число",
  so: "MaL",
  tk: "san\u00a0däl",
  to: "TF",
  uz: "son\u00a0emas",
  yue: "非數值",
  "zh-Hant": "非數值",
  "uz-Cyrl": "ҳақиқий\u00a0сон\u00a0эмас",
  sah: "чыыһыла\u00a0буотах",
};

/** Arabic digits bring their own separators into any locale. @type {Record<string, string>} */
const ARABIC_SEPARATORS = { group: "٬", decimal: "٫" };

/** @param {string} locale */
function notANumber(locale) {
  const written = /^zh-(TW|HK|MO)/.test(locale) ? "zh-Hant" : locale;
  const [language, script] = written.split("-");
  return NOT_A_NUMBER[`${language}-${script}`] ?? NOT_A_NUMBER[language] ?? "NaN";
}

/**
 * @param {{ type: string, value: string }[]} parts
 * @param {{ locale: string, numberingSystem: string }} options
 */
export function mendParts(parts, { locale, numberingSystem }) {
  const isArabic = numberingSystem.startsWith("arab");
  for (const part of parts) {
    if (part.type === "nan") part.value = notANumber(locale);
    else if (isArabic) part.value = ARABIC_SEPARATORS[part.type] ?? part.value;
  }
  return parts;
}
