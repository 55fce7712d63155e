// Finds a locale's pattern, such as "MMM d, y", for a skeleton, such as "yMMMd", which only lists the
// fields and their widths. It follows "Matching Skeletons" in UTS #35, with the distances of ICU.

import { cached, localeData, supplementalMember } from "./cldr.js";
import { fill } from "./options.js";

/** @typedef {{ letter: string, width: number, rank: number }} Field A text has a negative rank. */
/** @typedef {(Field | undefined)[]} Skeleton In the order of `KINDS`. */
/** @typedef {{ skeleton: Skeleton, pattern: string, isListed: boolean }} Candidate */

/** The letters of each kind of field, and its names in CLDR's `appendItems` and `dateFields`. */
const KINDS = [
  ["G", "Era", "era"],
  ["yY", "Year", "year"],
  ["ML", "Month", "month"],
  ["Ec", "Day-Of-Week", "weekday"],
  ["d", "Day", "day"],
  ["abB", "", "dayperiod"],
  ["hKHk", "Hour", "hour"],
  ["m", "Minute", "minute"],
  ["s", "Second", "second"],
  ["S", "", ""],
  ["zZOv", "Timezone", "zone"],
];
const [MONTH, WEEKDAY, PERIOD, HOUR, MINUTE, SECOND, FRACTION] = [..."MEahmsS"].map(kindOf);
const ALL = (1 << KINDS.length) - 1;
const DATE = (1 << PERIOD) - 1;
const [EXTRA_FIELD, MISSING_FIELD] = [0x10000, 0x1000];

/** @type {Record<string, number | undefined>} How far a letter is from the first of its kind. */
const REMOTENESS = { L: 1, c: 2, b: 1, B: 3, K: 1, H: 10, k: 11, Z: 1, O: 1, v: 2 };

export const STYLES = ["full", "long", "medium", "short"];

/** A quoted text, or a field. */
export const TOKENS = /'[^']*'|([a-zA-Z])\1*/g;

/** @param {string} letter */
function kindOf(letter) {
  return KINDS.findIndex(([letters]) => letters.includes(letter));
}

/** @param {string} pattern @param {(run: string, letter: string) => string} change */
export const mapFields = (pattern, change) =>
  pattern.replace(TOKENS, (run, letter) => (letter ? change(run, letter) : run));

/** @param {string} pattern */
export const fieldsIn = (pattern) => pattern.match(TOKENS)?.filter((run) => run[0] !== "'") ?? [];

/** @param {string} run @returns {Field} */
function fieldOf(run) {
  const [letter, width] = [run[0], run.length];
  const remoteness = 16 * (REMOTENESS[letter] ?? 0);
  const isNumber = "yYdhKHkmsS".includes(letter) || ("MLc".includes(letter) && width < 3);
  const text = width === 4 ? 0x104 : width === 5 ? 0x101 : 0x103;
  return { letter, width, rank: isNumber ? 0x100 + remoteness + width : -text - remoteness };
}

/** @param {string} text A skeleton or a pattern. @returns {Skeleton} */
function parseSkeleton(text) {
  /** @type {Skeleton} */
  const skeleton = KINDS.map(() => undefined);
  for (const run of fieldsIn(text)) skeleton[kindOf(run[0])] = fieldOf(run);
  if (skeleton[MINUTE] && skeleton[FRACTION]) skeleton[SECOND] ??= fieldOf("s");
  const hour = skeleton[HOUR]?.letter;
  if (hour) skeleton[PERIOD] = "hK".includes(hour) ? (skeleton[PERIOD] ?? fieldOf("a")) : undefined;
  return skeleton;
}

/** @param {string} pattern Its fields, in a skeleton's order. */
export const skeletonOf = (pattern) =>
  fieldsIn(pattern)
    .toSorted((a, b) => kindOf(a[0]) - kindOf(b[0]))
    .join("");

/** @param {string} locale @returns {any} */
export const calendarOf = (locale) => localeData("ca-gregorian", locale, "gregorian");

/** @param {any} entry Of CLDR's patterns. @returns {string} */
export const patternOf = (entry) => entry["_value"] ?? entry;

/** @param {string} locale @returns {Candidate[]} In the order in which ICU breaks ties. */
function candidatesOf(locale) {
  const { dateFormats, timeFormats, dateTimeFormats } = calendarOf(locale);
  /** @type {Map<string, Candidate>} */
  const candidates = new Map();
  const shapes = new Set();
  const styles = STYLES.flatMap((style) => [dateFormats[style], timeFormats[style]].map(patternOf));
  /** @param {Skeleton} skeleton */
  const keyOf = (skeleton) => skeleton.map((field) => field?.letter.repeat(field.width)).join("");
  for (const pattern of [..."GyMEdaHmsSv", ...styles]) {
    const skeleton = parseSkeleton(pattern);
    // Of two that differ only in the widths of numbers, the first counts.
    const shape = skeleton
      .map((field) => field && (field.rank > 0 ? field.letter : field.rank))
      .join();
    if (!shapes.has(shape)) candidates.set(keyOf(skeleton), { skeleton, pattern, isListed: false });
    shapes.add(shape);
  }
  const listed = dateTimeFormats.availableFormats;
  const parent = supplementalMember("parentLocales", locale) ?? locale.replace(/-\w+$/, "");
  const inherited =
    parent === locale ? {} : (calendarOf(parent)?.dateTimeFormats.availableFormats ?? {});
  const isInherited = (/** @type {string} */ name) => Number(listed[name] === inherited[name]);
  const names = Object.keys(listed)
    .toSorted()
    .toSorted((a, b) => isInherited(a) - isInherited(b));
  for (const name of names) {
    if (/[-QWw]/.test(name)) continue;
    const skeleton = parseSkeleton(name);
    candidates.set(keyOf(skeleton), { skeleton, pattern: patternOf(listed[name]), isListed: true });
  }
  return [...candidates]
    .toSorted(([a], [b]) => a.charCodeAt(0) - b.charCodeAt(0))
    .map(([, candidate]) => candidate);
}

/** @param {Candidate[]} candidates @param {Skeleton} wanted @param {number} mask The kinds that count. */
function nearest(candidates, wanted, mask) {
  let best = { candidate: candidates[0], distance: Infinity, missing: 0 };
  for (const candidate of candidates) {
    let distance = 0;
    let missing = 0;
    for (let kind = 0; kind < wanted.length && distance <= best.distance; kind++) {
      const mine = mask & (1 << kind) ? wanted[kind] : undefined;
      const theirs = candidate.skeleton[kind];
      if (mine && theirs) distance += Math.abs(mine.rank - theirs.rank);
      else if (theirs) distance += EXTRA_FIELD;
      else if (mine) [distance, missing] = [distance + MISSING_FIELD, missing | (1 << kind)];
    }
    if (distance < best.distance || (distance === best.distance && missing > best.missing))
      best = { candidate, distance, missing };
  }
  return best;
}

/**
 * Gives each field the width that is wanted, unless the locale has chosen another for just that case.
 * @param {Candidate} candidate @param {Skeleton} wanted @param {boolean} keepsHourWidth
 */
function adjust({ pattern, skeleton, isListed }, wanted, keepsHourWidth) {
  return mapFields(pattern, (run, letter) => {
    const kind = kindOf(letter);
    const [asked, listed] = [wanted[kind], skeleton[kind]];
    if (!asked) return run;
    const width = asked.letter === "E" ? Math.max(3, asked.width) : asked.width;
    const isChosen =
      isListed &&
      asked.letter !== "c" &&
      (listed?.width === width || fieldOf(run).rank > 0 !== (listed?.rank ?? 0) > 0);
    const keeps =
      isChosen || kind === MINUTE || kind === SECOND || (kind === HOUR && !keepsHourWidth);
    const written = kind === HOUR || kind === MONTH || kind === WEEKDAY ? letter : asked.letter;
    return written.repeat(keeps ? run.length : width);
  });
}

/**
 * @param {string} locale @param {string} skeleton
 * @param {string} decimal What stands before a fraction of a second.
 * @param {boolean} [keepsHourWidth] Whether the skeleton's width of the hour counts.
 */
export function bestPattern(locale, skeleton, decimal, keepsHourWidth = false) {
  const candidates = cached(`candidates ${locale}`, () => candidatesOf(locale));
  const { dateTimeFormats, "dateTimeFormats-atTime": atTime } = calendarOf(locale);
  const wanted = parseSkeleton(skeleton);
  const whole = nearest(candidates, wanted, ALL);
  if (whole.distance < MISSING_FIELD) return adjust(whole.candidate, wanted, keepsHourWidth);

  /** @param {number} mask What the nearest pattern for these kinds lacks is appended, but only once. */
  function assemble(mask) {
    if (!mask) return "";
    const first = nearest(candidates, wanted, mask);
    let { missing } = first;
    let pattern = adjust(first.candidate, wanted, keepsHourWidth);
    if (mask & ~missing & (1 << SECOND) && missing & (1 << FRACTION)) {
      const fraction = decimal + "S".repeat(wanted[FRACTION]?.width ?? 0);
      pattern = mapFields(pattern, (run, letter) => (letter === "s" ? run + fraction : run));
      missing &= ~(1 << FRACTION);
    }
    if (!missing) return pattern;
    const next = nearest(candidates, wanted, missing);
    const [, item, field] = KINDS[31 - Math.clz32(missing & ~next.missing)];
    const joint = dateTimeFormats.appendItems[item] ?? "{0} ├{2}: {1}┤";
    const isNamed = field && joint.includes("{2}");
    const name = isNamed ? localeData("dateFields", locale, field).displayName : "F14";
    return fill(joint, pattern, adjust(next.candidate, wanted, keepsHourWidth), `'${name}'`);
  }

  const needed = wanted.reduce((mask, field, kind) => (field ? mask | (1 << kind) : mask), 0);
  const [date, time] = [assemble(needed & DATE), assemble(needed & ~DATE)];
  if (!date || !time) return date || time;
  const month = wanted[MONTH]?.width;
  const style =
    month === 4 ? (wanted[WEEKDAY] ? "full" : "long") : month === 3 ? "medium" : "short";
  return fill(atTime.standard[style], time, date);
}
