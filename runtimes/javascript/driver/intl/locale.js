// `Intl.Locale`.

import { coreText, localeData, memberOf, supplemental } from "./cldr.js";
import { collationsOf } from "./collator.js";
import { classes, innerOf } from "./intl.js";
import { dataLocale, hasData } from "./negotiation.js";
import { Options } from "./options.js";
import { calendarsOf, hourCycleOf, regionOf } from "./regions.js";
import { LANGUAGE, REGION, SCRIPT, baseNameOf, canonicalize } from "./tags.js";
import { matches, maximize, parseTag, writeTag } from "./tags.js";
import { allZones } from "./zone_names.js";

const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

export class Locale {
  #tag;

  /** @param {unknown} name @param {unknown} given */
  constructor(name, given) {
    if (typeof name !== "string" && Object(name) !== name)
      throw new TypeError("First argument to Intl.Locale constructor can't be empty or missing");
    const text = `${innerOf(name, "Locale") ?? name}`;
    const options = Options.coerced("Locale", given);
    if (!text)
      throw new RangeError("First argument to Intl.Locale constructor can't be empty or missing");
    const tag = canonicalize(parseTag(text));
    /** @param {string} option @param {string} grammar */
    function subtag(option, grammar) {
      const value = options.text(option);
      if (value === undefined || matches(grammar, value)) return value;
      throw new RangeError("Incorrect locale information provided");
    }
    const subtags = {
      language: subtag("language", LANGUAGE) ?? tag.language,
      script: subtag("script", SCRIPT) ?? tag.script,
      region: subtag("region", REGION) ?? tag.region,
    };
    const keywords = {
      ca: options.keyword("calendar"),
      co: options.keyword("collation"),
      hc: options.choice("hourCycle", "h11 h12 h23 h24"),
      kf: options.choice("caseFirst", "upper lower false"),
      kn: options.flag("numeric")?.toString(),
      nu: options.keyword("numberingSystem"),
    };
    for (const [key, value] of Object.entries(keywords)) {
      if (value !== undefined) tag.keywords.set(key, value);
    }
    this.#tag = canonicalize(parseTag(writeTag({ ...tag, ...subtags })));
  }

  toString() {
    return writeTag(this.#tag);
  }

  maximize() {
    return new classes.Locale(writeTag(maximize(this.#tag)));
  }

  minimize() {
    const full = maximize(this.#tag);
    const shorter = [
      { script: undefined, region: undefined },
      { script: undefined },
      { region: undefined },
    ]
      .map((dropped) => ({ ...full, ...dropped }))
      .find((tag) => baseNameOf(maximize(tag)) === baseNameOf(full));
    return new classes.Locale(writeTag(shorter ?? full));
  }

  get language() {
    return this.#tag.language === "und" ? undefined : this.#tag.language;
  }

  get script() {
    return this.#tag.script;
  }

  get region() {
    return this.#tag.region;
  }

  get baseName() {
    return baseNameOf(this.#tag);
  }

  get calendar() {
    return this.#tag.keywords.get("ca");
  }

  get caseFirst() {
    return this.#tag.keywords.get("kf");
  }

  get collation() {
    return this.#tag.keywords.get("co");
  }

  get hourCycle() {
    return this.#tag.keywords.get("hc");
  }

  get numeric() {
    return this.#tag.keywords.get("kn") === "";
  }

  get numberingSystem() {
    return this.#tag.keywords.get("nu");
  }

  get calendars() {
    return this.calendar ? [this.calendar] : [...calendarsOf(this.baseName)];
  }

  get collations() {
    return this.collation ? [this.collation] : collationsOf(this.baseName.replace(/^yue/, "zh"));
  }

  get hourCycles() {
    return [this.hourCycle ?? hourCycleOf(this.baseName)];
  }

  get numberingSystems() {
    const data = hasData(this.#tag.language) ? dataLocale(this.baseName) : "und";
    return [this.numberingSystem ?? localeData("numbers", data, "defaultNumberingSystem")];
  }

  get textInfo() {
    const script = memberOf(coreText("scriptMetadata"), maximize(this.#tag).script ?? "Latn");
    return { direction: script?.rtl === "YES" ? "rtl" : "ltr" };
  }

  get timeZones() {
    const zones = this.region
      ? allZones().filter(({ region }) => region === this.region)
      : undefined;
    return zones?.map(({ id }) => id).toSorted();
  }

  get weekInfo() {
    const { weekData } = supplemental("weekData");
    const region = regionOf(this.baseName);
    const read = (/** @type {string} */ key) => weekData[key][region] ?? weekData[key]["001"];
    const day = (/** @type {string} */ name) => WEEKDAYS.indexOf(name) + 1;
    return {
      firstDay: day(this.#tag.keywords.get("fw") ?? "") || day(read("firstDay")),
      weekend: [...new Set([day(read("weekendStart")), day(read("weekendEnd"))])],
      minimalDays: Number(read("minDays")),
    };
  }
}
