// What depends on a locale's region and not on its language: its calendars and its clock.

import { cached, supplementalMember } from "./cldr.js";
import { maximize, parseTag } from "./tags.js";

/** @type {Record<string, string>} The letter of the hour in a pattern, for each cycle. */
export const HOUR_LETTERS = { h11: "K", h12: "h", h23: "H", h24: "k" };

export const CALENDARS =
  `buddhist chinese coptic dangi ethioaa ethiopic gregory hebrew indian islamic
  islamic-civil islamic-rgsa islamic-tbla islamic-umalqura iso8601 japanese persian roc`.split(
    /\s+/,
  );

/** @param {string} name Of a locale. */
export function regionOf(name) {
  const tag = parseTag(name);
  return tag.region ?? maximize(tag).region ?? "001";
}

/** @param {string} name @returns {string[]} The usual one is first. */
export function calendarsOf(name) {
  return cached(`calendars ${name}`, () => {
    const used = supplementalMember("calendarPreferenceData", regionOf(name)) ?? ["gregorian"];
    return used.map((/** @type {string} */ one) => one.replace("gregorian", "gregory"));
  });
}

/** @param {string} name */
export function hourCycleOf(name) {
  return cached(`clock ${name}`, () => {
    const region = regionOf(name);
    const clock =
      supplementalMember("timeData", `${name.split("-")[0]}-${region}`) ??
      supplementalMember("timeData", region);
    return (
      Object.keys(HOUR_LETTERS).find((one) => HOUR_LETTERS[one] === clock?.["_preferred"]) ?? "h23"
    );
  });
}
