// `Intl.Segmenter`, on the host's ICU4X.

import { callForBytes } from "../services.js";
import { chooseLocale } from "./negotiation.js";
import { Options, unsupported } from "./options.js";
import { canonicalList } from "./tags.js";

/** Each of these characters is a grapheme. */
const SIMPLE = /^[\t\n -\u02FF]*$/;
/** These have no spaces between words. ICU4X would find other words in them than Node does. */
const NEEDS_DICTIONARY =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u30FC]{2}|[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]{2}/u;
const WORD_LIKE = /^(\p{Pc}[\p{M}\p{Cf}]*)*(?!\p{M})[\p{Alphabetic}\p{Nd}]|^\p{Pc}{2}/u;
const HANGUL = /[\uAC00-\uD7A3]/g;
const TWO_OF_HANGUL = /^[\uAC00-\uD7A3]{2}$/;

/** @param {string} text @param {string} request */
function boundariesOf(text, request) {
  const bytes = callForBytes("segment_text", request, text.toWellFormed());
  return new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
}

/**
 * In Node, Korean syllables join only each other, so that "3개" is two words. ICU4X takes them for
 * any other letter, so it is shown a symbol that joins nothing.
 * @param {string} text @param {string} request
 */
function wordBoundariesOf(text, request) {
  const masked = text.replace(HANGUL, "#");
  const found = boundariesOf(masked, request);
  return masked === text
    ? found
    : found.filter((at) => !TWO_OF_HANGUL.test(text.substring(at - 1, at + 1)));
}

/** A text, and where its segments end. */
class Segmented {
  /** @param {string} input @param {string} request @param {string} granularity */
  constructor(input, request, granularity) {
    this.input = input;
    this.hasWords = granularity === "word";
    if (this.hasWords && NEEDS_DICTIONARY.test(input)) {
      const languages = "Chinese, Japanese, Thai, Lao, Khmer or Burmese";
      throw unsupported(`Intl.Segmenter with granularity: "word" for text in ${languages}`);
    }
    if (!input || (granularity === "grapheme" && SIMPLE.test(input))) return;
    /** @type {Uint32Array | undefined} From 0 to the length. Without it, every place is one. */
    this.boundaries = (this.hasWords ? wordBoundariesOf : boundariesOf)(input, request);
  }

  /** @param {number} count Of the segments before it. Gives nothing past the last. */
  segment(count) {
    const { input, boundaries } = this;
    const index = boundaries ? boundaries[count] : count;
    if (index >= input.length) return undefined;
    const segment = boundaries ? input.slice(index, boundaries[count + 1]) : input[index];
    if (this.hasWords) return { segment, index, input, isWordLike: WORD_LIKE.test(segment) };
    return { segment, index, input };
  }

  /** @param {number} index */
  containing(index) {
    const { input, boundaries } = this;
    if (index < 0 || index >= input.length) return undefined;
    if (!boundaries) return this.segment(index);
    let low = 0;
    for (let high = boundaries.length - 1; high - low > 1;) {
      const middle = (low + high) >> 1;
      if (boundaries[middle] <= index) low = middle;
      else high = middle;
    }
    return this.segment(low);
  }
}

class SegmentIterator {
  #segmented;
  #count = 0;

  /** @param {Segmented} segmented */
  constructor(segmented) {
    this.#segmented = segmented;
  }

  next() {
    const value = this.#segmented.segment(this.#count);
    if (value) this.#count++;
    return { value, done: !value };
  }
}

class Segments {
  #segmented;

  /** @param {Segmented} segmented */
  constructor(segmented) {
    this.#segmented = segmented;
  }

  /** @param {any} index */
  containing(index) {
    return this.#segmented.containing(Math.trunc(+index) || 0);
  }

  [Symbol.iterator]() {
    return new SegmentIterator(this.#segmented);
  }
}

const ITERATOR = Object.getPrototypeOf(Object.getPrototypeOf([].values()));
Object.setPrototypeOf(SegmentIterator.prototype, ITERATOR);
Object.defineProperty(SegmentIterator.prototype, Symbol.toStringTag, {
  value: "Segmenter String Iterator",
  configurable: true,
});
Reflect.deleteProperty(SegmentIterator.prototype, "constructor");
Reflect.deleteProperty(Segments.prototype, "constructor");

export class Segmenter {
  #resolved;
  #request;

  /** @param {unknown} locales @param {unknown} given */
  constructor(locales, given) {
    const requested = canonicalList(locales);
    const options = new Options("Segmenter", given);
    options.matcher();
    const granularity = options.choice("granularity", "grapheme word sentence", "grapheme");
    this.#resolved = { locale: chooseLocale(requested).tag, granularity };
    this.#request = JSON.stringify({ __proto__: null, ...this.#resolved });
  }

  /** @param {unknown} text */
  segment(text) {
    return new Segments(new Segmented(`${text}`, this.#request, this.#resolved.granularity));
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }
}
