// `Intl.DisplayNames`.

import { localeData } from "./cldr.js";
import { chooseLocale } from "./negotiation.js";
import { currencyData } from "./number_data.js";
import { Options, defined, fill } from "./options.js";
import { REGION, SCRIPT, TYPE, baseNameOf, canonicalList, canonicalize } from "./tags.js";
import { matches, parseTag } from "./tags.js";

/** @type {Record<string, string | undefined>} Where CLDR's key is not the code. */
const KEYS = {
  gregory: "gregorian",
  ethioaa: "ethiopic-amete-alem",
  weekOfYear: "week",
  dayPeriod: "dayperiod",
  timeZoneName: "zone",
};
/** @type {Record<string, string | undefined>} */
const FORMER_REGIONS = Object.fromEntries(
  "AN:CW BU:MM CS:RS DD:DE DY:BJ FX:FR HV:BF NH:VU RH:ZW SU:RU TP:TL UK:GB VD:VN YD:YE YU:RS ZR:CD"
    .split(" ")
    .map((pair) => pair.split(":")),
);
const FIELD =
  /^(era|year|quarter|month|weekOfYear|weekday|day|dayPeriod|hour|minute|second|timeZoneName)$/;

/** @param {boolean} isValid */
function check(isValid) {
  if (!isValid) throw new RangeError("invalid_argument");
}

export class DisplayNames {
  #resolved;
  #data;

  /** @param {unknown} locales @param {unknown} given */
  constructor(locales, given) {
    const requested = canonicalList(locales);
    const options = new Options("DisplayNames", given);
    options.matcher();
    const { tag, data } = chooseLocale(requested);
    const style = options.choice("style", "long short narrow", "long");
    const type = options.choice("type", "calendar currency dateTimeField language region script");
    if (!type) throw new TypeError("invalid_argument");
    const fallback = options.choice("fallback", "code none", "code");
    const display = options.choice("languageDisplay", "dialect standard", "dialect");
    const languageDisplay = type === "language" ? display : undefined;
    this.#resolved = defined({ locale: tag, style, type, fallback, languageDisplay });
    this.#data = data;
  }

  /** @param {unknown} given */
  of(given) {
    const [code, name] = this.#lookUp(`${given}`);
    return name ?? (this.#resolved.fallback === "code" ? code : undefined);
  }

  /** @param {string} code @returns {[string, string | undefined]} The code as it is shown, and its name. */
  #lookUp(code) {
    const { type, style } = this.#resolved;
    switch (type) {
      case "region":
        check(matches(REGION, code));
        return [code, this.#name("territories", FORMER_REGIONS[code] ?? code)];
      case "script":
        check(matches(SCRIPT, code));
        return [code, this.#name("scripts", code)];
      case "currency":
        check(matches("[a-z]{3}", code));
        return [code.toUpperCase(), currencyData(this.#data, code.toUpperCase()).displayName];
      case "calendar": {
        check(matches(TYPE, code));
        const names = localeData("localeDisplayNames", this.#data, "types")?.calendar ?? {};
        const key = KEYS[code.toLowerCase()] ?? code.toLowerCase();
        return [
          KEYS[code] ?? code,
          key !== "core" && Object.hasOwn(names, key) ? names[key] : undefined,
        ];
      }
      case "dateTimeField": {
        check(FIELD.test(code));
        const key = (KEYS[code] ?? code) + (style === "long" ? "" : `-${style}`);
        return [code, localeData("dateFields", this.#data, key).displayName];
      }
      default: {
        const tag = canonicalize(parseTag(code));
        return [baseNameOf(tag), this.#languageName(tag)];
      }
    }
  }

  /** @param {string} topic @param {string} code @returns {string | undefined} */
  #name(topic, code) {
    const names = localeData(topic, this.#data, topic) ?? {};
    return (this.#resolved.style !== "long" && names[`${code}-alt-short`]) || names[code];
  }

  /** @param {import("./tags.js").Tag} tag As in "Swiss French", or "French (Canada)". */
  #languageName({ language, script, region, variants }) {
    const whole = baseNameOf({ language, script, region, variants: [] });
    const dialect = this.#resolved.languageDisplay === "dialect" && this.#name("languages", whole);
    /** @type {[string, string | undefined][]} */
    const others = dialect
      ? []
      : [
          ["scripts", script],
          ["territories", region],
        ];
    for (const variant of variants) others.push(["variants", variant.toUpperCase()]);
    const orCode = (/** @type {string} */ code) =>
      this.#resolved.fallback === "code" ? code : undefined;
    const name =
      language === "und"
        ? orCode("root")
        : dialect || (this.#name("languages", language) ?? orCode(language));
    const details = others.flatMap(([topic, code]) =>
      code ? [this.#name(topic, code) ?? orCode(code)] : [],
    );
    if (!name || details.includes(undefined)) return undefined;
    if (details.length === 0) return name;
    const { localePattern, localeSeparator } = localeData(
      "localeDisplayNames",
      this.#data,
      "localeDisplayPattern",
    );
    const brackets = localePattern.includes("（") ? "（）［］" : "()[]";
    const detail = details.map(String).reduce((all, one) => fill(localeSeparator, all, one));
    return fill(
      localePattern,
      name,
      detail.replaceAll(brackets[0], brackets[2]).replaceAll(brackets[1], brackets[3]),
    );
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }
}
