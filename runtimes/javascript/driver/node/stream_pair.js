// `stream.duplexPair`: two streams, each of which reads what is written to the other.

import { nextTick, stream } from "./stream.js";

class DuplexSide extends stream.Duplex {
  /** @type {DuplexSide} */
  #other = this;
  /** @type {(() => void) | undefined} Ends the other side's write, once this side wants more. */
  #release;

  /** @param {object} [options] */
  static pair(options) {
    const [first, second] = [
      Reflect.construct(this, [options]),
      Reflect.construct(this, [options]),
    ];
    [first.#other, second.#other] = [second, first];
    return [first, second];
  }

  _read() {
    const release = this.#release;
    this.#release = undefined;
    release?.();
  }

  /** @param {any} chunk @param {string} _ @param {() => void} done */
  _write(chunk, _, done) {
    if (!this.writableObjectMode && chunk.length === 0) return nextTick(done);
    this.#other.#release = done;
    this.#other.push(chunk);
    return undefined;
  }

  /** @param {() => void} done */
  _final(done) {
    this.#other.on("end", done).push(null);
  }
}

/** @param {object} [options] */
export const duplexPair = (options) => DuplexSide.pair(options);
