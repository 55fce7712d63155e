// A time zone's name in a locale, by "Using Time Zone Names" in UTS #35. Most zones take their names
// from a metazone, such as America_Eastern, which may change over the years.

import { DAY_MS } from "../date/calendar.js";
import { cached, coreText, keywordValues, localeData, memberOf, supplemental } from "./cldr.js";
import { findZone } from "../date/zone.js";
import { fill } from "./options.js";
import { maximize, parseTag } from "./tags.js";

/** @typedef {import("../date/zone.js").Zone} Zone */

/** A zone has summer time if it has it within so long of the time in question. */
const HALF_YEAR_MS = 184 * DAY_MS;

/** @returns {{ id: string, region?: string }[]} Every zone, by the name that CLDR has for it. */
export function allZones() {
  return cached("zones", () =>
    Object.entries(keywordValues("timezone").u.tz).flatMap(([key, zone]) => {
      if (key.startsWith("_") || zone["_deprecated"]) return [];
      const [id] = zone["_alias"].split(" ");
      const isPlace = id.includes("/") && !id.startsWith("Etc/");
      return {
        id,
        region: isPlace ? (zone["_region"] ?? key.slice(0, 2).toUpperCase()) : undefined,
      };
    }),
  );
}

/** @param {any} tree @param {string} id */
const branchOf = (tree, id) => id.split("/").reduce((node, name) => node?.[name], tree);

/** @param {string} id @returns {{ name: string, from: number, to: number }[]} */
function metazonesOf(id) {
  const [area, ...rest] = id.split("/");
  const tree = cached(`metazones ${area}`, () =>
    memberOf(coreText("supplemental/metaZones"), area),
  );
  const timeOf = (/** @type {string} */ text) => Date.parse(`${text.replace(" ", "T")}Z`);
  return (branchOf(tree, rest.join("/")) ?? []).map((/** @type {any} */ { usesMetazone: use }) => ({
    name: use["_mzone"],
    from: timeOf(use["_from"] ?? "1970-01-01 00:00"),
    to: timeOf(use["_to"] ?? "9999-12-31 23:59"),
  }));
}

/**
 * The zone database says that Ireland saves a negative hour in winter. CLDR, as people do, has the
 * season with the later clocks as summer time.
 * @param {Zone} zone @param {number} time
 */
function isSummer(zone, time) {
  const { start, offset, summer } = zone.periodAt(time);
  const before = zone.periodAt(Math.max(start - 1, time - 2 * HALF_YEAR_MS));
  const isReversed = summer
    ? !before.summer && offset < before.offset
    : before.summer && offset > before.offset;
  return summer !== isReversed;
}

/** @param {Record<string, string>} formats @param {number} offset @param {boolean} isLong */
function offsetName({ gmtFormat, hourFormat }, offset, isLong) {
  const total = Math.abs(offset) / 1000;
  const [hours, minutes, seconds] = [total / 3600, (total / 60) % 60, total % 60].map(Math.floor);
  const pad = (/** @type {number} */ value) => `${value}`.padStart(2, "0");
  const text = hourFormat.split(";")[offset < 0 ? 1 : 0].replace(/H+(.*)mm(.*)/, (...match) => {
    const [, colon, after] = match;
    if (!isLong && !minutes && !seconds) return `${hours}`;
    const end = seconds ? colon + pad(seconds) : "";
    return `${isLong ? pad(hours) : hours}${colon}${pad(minutes)}${end}${after}`;
  });
  return fill(gmtFormat, text);
}

/**
 * @param {import("./negotiation.js").Chosen} locale @param {Zone} zone
 * @param {string} letter `z` for a season's name, `v` for one without, and any other for an offset.
 * @param {boolean} isLong @param {(text: string) => string} digits
 * @returns {(time: number) => string}
 */
export function zoneNamer(locale, zone, letter, isLong, digits) {
  const id = zone.intlName === "UTC" ? "Etc/UTC" : (zone.intlName ?? zone.id);
  const data = () => localeData("timeZoneNames", locale.data, "timeZoneNames");
  const { gmtFormat, hourFormat, regionFormat, fallbackFormat, zone: zones } = data();
  const own = branchOf(zones, id);
  const length = isLong ? "long" : "short";
  const metazones = metazonesOf(id).map((use) => ({ ...use, names: data().metazone?.[use.name] }));
  /** @param {number} time */
  const metazoneAt = (time) => metazones.find(({ from, to }) => time >= from && time < to);
  /** @param {number} time @param {string} kind @returns {string | undefined} */
  function nameAt(time, kind) {
    const name = own?.[length]?.[kind] ?? metazoneAt(time)?.names?.[length]?.[kind];
    return name === "∅∅∅" ? undefined : name;
  }
  const city = own?.exemplarCity ?? id.replace(/.*\//, "").replaceAll("_", " ");
  const region = () => allZones().find((one) => one.id === id)?.region;
  const country = () =>
    localeData("territories", locale.data, "territories")?.[`${region()}`] ?? region();

  /** @param {string} name Of a metazone. @param {string | undefined} territory */
  function referenceZone(name, territory) {
    const all = supplemental("metaZones").metaZones.metazones;
    const find = (/** @type {string | undefined} */ wanted) =>
      all.find(
        (/** @type {any} */ { mapZone }) =>
          mapZone["_other"] === name && mapZone["_territory"] === wanted,
      );
    return (find(territory) ?? find("001"))?.mapZone["_type"];
  }

  function placeName() {
    const home = region();
    if (!home) return undefined;
    const isOnly = allZones().filter((one) => one.region === home).length === 1;
    const isMain = isOnly || supplemental("primaryZones").primaryZones[home] === id;
    return fill(regionFormat, isMain ? country() : city);
  }

  /** @param {number} time */
  function genericName(time) {
    const metazone = metazoneAt(time);
    if (own?.[length]?.generic || !metazone) return own?.[length]?.generic;
    const [generic, standard] = [nameAt(time, "generic"), nameAt(time, "standard")];
    const { start, end, summer } = zone.periodAt(time);
    const hasSummer =
      summer ||
      (time - start < HALF_YEAR_MS && zone.periodAt(start - 1).summer) ||
      (end - time < HALF_YEAR_MS && zone.periodAt(end).summer);
    if (!hasSummer && standard && standard.toLowerCase() !== generic?.toLowerCase())
      return standard;
    if (!generic) return undefined;
    const reference = cached(`reference ${metazone.name} ${locale.name}`, () =>
      findZone(referenceZone(metazone.name, maximize(parseTag(locale.name)).region) ?? id),
    );
    const other = reference?.periodAt(time);
    if (!other || (other.offset === zone.offsetAt(time) && other.summer === summer)) return generic;
    return fill(
      fallbackFormat,
      referenceZone(metazone.name, region()) === id ? country() : city,
      generic,
    );
  }

  return (time) => {
    let name;
    if (letter === "z") name = nameAt(time, isSummer(zone, time) ? "daylight" : "standard");
    if (letter === "v") name = genericName(time) ?? cached(`place ${locale.data} ${id}`, placeName);
    return name ?? digits(offsetName({ gmtFormat, hourFormat }, zone.offsetAt(time), isLong));
  };
}
