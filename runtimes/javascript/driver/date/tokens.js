// Cuts the text of a date into numbers, words and marks, as V8 does.

/**
 * @typedef {object} Token
 * @property {string} kind `number`, `word`, `space`, `other`, `end`, or a mark itself.
 * @property {string} text A word is in lower case.
 * @property {number} value A number's first nine significant digits.
 */

// A word takes in every character from "A" upwards that is not a space.
const PIECES = /\d+|(?:[^\s\0-@]|[\u2028\u2029])+|[^]/g;
const MARKS = ":-+.)";

/** @type {Token} */
const END = { kind: "end", text: "", value: 0 };

/** @param {string} text @returns {Token} */
function tokenOf(text) {
  const first = text[0];
  if (first >= "0" && first <= "9") {
    const digits = text.length > 9 ? text.replace(/^0+/, "").slice(0, 9) : text;
    return { kind: "number", text, value: Number(digits) };
  }
  if (MARKS.includes(first)) return { kind: first, text, value: 0 };
  if (first === "\0") return END;
  if (first.trim() === "" && first !== "\u2028" && first !== "\u2029")
    return { kind: "space", text, value: 0 };
  if (first < "A") return { kind: "other", text, value: 0 };
  return { kind: "word", text: text.toLowerCase(), value: 0 };
}

export class Tokens {
  #pieces;
  #at = 0;
  /** The token that `take` will give. */
  next = END;

  /** @param {string} text */
  constructor(text) {
    this.#pieces = text.match(PIECES) ?? [];
    this.take();
  }

  take() {
    const taken = this.next;
    const piece = this.#pieces[this.#at++];
    this.next = piece === undefined ? END : tokenOf(piece);
    if (piece === "(") this.#skipComment();
    return taken;
  }

  /** Brackets nest, and all that they hold counts as one token with no meaning. */
  #skipComment() {
    for (let depth = 1; depth > 0; this.#at++) {
      const piece = this.#pieces[this.#at];
      if (piece === undefined || piece === "\0") return;
      depth += piece === "(" ? 1 : piece === ")" ? -1 : 0;
    }
  }

  /** @param {string} kind Takes the next token if it is of this kind, and gives whether it was. */
  skip(kind) {
    return this.next.kind === kind && Boolean(this.take());
  }

  /** @param {number} digits @param {number} min @param {number} max Takes only such a number. */
  number(digits, min, max) {
    const { kind, text, value } = this.next;
    const fits = kind === "number" && text.length === digits && value >= min && value <= max;
    return fits ? this.take().value : undefined;
  }
}
