// What a zlib stream has as its `_handle`: the state of its compressor or decompressor.
// minizlib and pngjs call its `close` and `writeSync`.

import { unavailable } from "../../errors/codes.js";
import { constants } from "./constants.js";
import { HostStream } from "./host_stream.js";

// The most that one step takes and gives, which keeps it brief.
const LARGEST_INPUT = 64 << 10;
export const LARGEST_OUTPUT = 1 << 20;

const ZLIB_FLUSHES = ["none", "partial", "sync", "full", "finish", "block"];
const BROTLI_FLUSHES = ["none", "sync", "finish"];
const GZIP_FIRST_BYTE = 0x1f;
const NOTHING = new Uint8Array(0);

/**
 * @typedef {object} Settings As src/services/codecs takes them.
 * @property {string} codec
 * @property {string} [format] Without one, the first byte tells gzip from zlib.
 * @property {number} [level]
 * @property {number} [strategy]
 */

export class Handle {
  #settings;
  #dictionary;
  #writeState;
  /** @type {HostStream | undefined} */
  #stream;
  /** @type {string | undefined} */
  #format;
  #ended = false;
  /** @type {number | undefined} */
  #newLevel;
  /** The input that the last step was offered and did not read. */
  #left = 0;
  /** A handle that is used up in one go needs no journal. */
  mayLast = true;

  /**
   * @param {Settings} settings
   * @param {Uint8Array | undefined} dictionary
   * @param {Uint32Array} writeState Where `writeSync` leaves the room and the input that are left.
   */
  constructor(settings, dictionary, writeState) {
    this.#settings = settings;
    this.#dictionary = dictionary;
    this.#writeState = writeState;
  }

  get isUnused() {
    return !this.#stream && !this.#ended;
  }

  /** @param {number} flag */
  #flushOf(flag) {
    if (!this.#settings.codec.startsWith("brotli")) return ZLIB_FLUSHES[flag];
    if (flag === constants.BROTLI_OPERATION_EMIT_METADATA)
      throw unavailable("BROTLI_OPERATION_EMIT_METADATA");
    // As in Node, one of zlib's flags that Brotli lacks asks for nothing.
    return BROTLI_FLUSHES[flag] ?? "none";
  }

  /** @param {Uint8Array} input @returns {HostStream | undefined} Nothing if there is no more to do. */
  #streamFor(input) {
    const { codec, format } = this.#settings;
    const isInflating = codec === "inflate";
    if (this.#stream || (isInflating && input.length === 0)) return this.#stream;
    // Whatever follows a gzip member is another, unless it is padding of zeros.
    if (this.#ended && !(isInflating && this.#format === "gzip" && input[0] !== 0))
      return undefined;
    this.#format ??= format ?? (input[0] === GZIP_FIRST_BYTE ? "gzip" : "zlib");
    const settings = { ...this.#settings, format: this.#format };
    return (this.#stream = new HostStream(settings, this.#dictionary, this.mayLast));
  }

  /**
   * Does one step of the work. While it says `hasMore`, call it again with what it has not read.
   * @param {Uint8Array} input @param {number} flag @param {number} wanted The most output to give.
   * @returns {{ output: Uint8Array, read: number, hasMore: boolean }}
   */
  advance(input, flag, wanted) {
    const piece = input.subarray(0, this.#left || LARGEST_INPUT);
    const isLast = piece.length === input.length;
    const flush = isLast ? this.#flushOf(flag) : "none";
    const room = Math.min(wanted, LARGEST_OUTPUT);
    const { output, read, ended } = this.#streamFor(piece)?.step(
      { flush, room, level: this.#newLevel },
      piece,
    ) ?? { output: NOTHING, read: 0, ended: this.#ended };
    this.#newLevel = undefined;
    this.#ended = ended;
    this.#left = ended ? 0 : piece.length - read;
    if (ended) this.#stream = undefined;
    const hasMoved = read > 0 || output.length > 0;
    const hasMore = (hasMoved && read < input.length) || (output.length === room && !ended);
    // The output that came before the cut is given first.
    const isCutShort = flush === "finish" && !ended && !hasMore;
    if (isCutShort && output.length === 0) {
      const error = new Error("unexpected end of file");
      throw Object.assign(error, { errno: constants.Z_BUF_ERROR, code: "Z_BUF_ERROR" });
    }
    return { output, read, hasMore: hasMore || isCutShort };
  }

  /**
   * Works until the input is used up or the room is filled.
   * @param {number} flag
   * @param {Uint8Array} input @param {number} inputStart @param {number} inputLength
   * @param {Uint8Array} target @param {number} targetStart @param {number} room
   */
  writeSync(flag, input, inputStart, inputLength, target, targetStart, room) {
    let unread = input.subarray(inputStart, inputStart + inputLength);
    let unfilled = target.subarray(targetStart, targetStart + room);
    while (unfilled.length > 0) {
      const { output, read, hasMore } = this.advance(unread, flag, unfilled.length);
      unfilled.set(output);
      [unread, unfilled] = [unread.subarray(read), unfilled.subarray(output.length)];
      if (!hasMore) break;
    }
    this.#writeState.set([unfilled.length, unread.length]);
  }

  /** @param {number} level @param {number} strategy Both apply from the next step. */
  params(level, strategy) {
    if (this.#settings.codec !== "deflate") return;
    if (this.#stream && strategy !== constants.Z_DEFAULT_STRATEGY)
      throw unavailable("zlib's params() with a strategy, once data has been written,");
    if (this.#stream) this.#newLevel = level;
    this.#settings = { ...this.#settings, level, strategy };
  }

  reset() {
    this.#stream?.close();
    this.#stream = this.#format = this.#newLevel = undefined;
    this.#ended = false;
    this.#left = 0;
  }

  close() {
    this.reset();
  }
}
