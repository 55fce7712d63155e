// A compressor or a decompressor of src/services/codecs. The host drops it when the cell ends, so
// its steps are kept in a journal here, from which a later cell makes it again.

import { codedError } from "../../errors/codes.js";
import { host } from "../../host.js";
import { call, callForHeader } from "../../services.js";

// It bounds what each open stream adds to the memory, and the time that it takes to make it again.
const JOURNAL_MIB = 2;
// About what an entry of the journal takes beside its input.
const ENTRY_BYTES = 128;

/**
 * @typedef {{ flush: string, room: number, level?: number }} Step
 * @typedef {{ output: Uint8Array, read: number, ended: boolean }} Progress
 */

let lastId = 0;

/** @param {number} id */
const closeOnHost = (id) => callForHeader("codec_close", { id });
const abandoned = new FinalizationRegistry(closeOnHost);

/** @param {string} why */
const cannotGoOn = (why) =>
  codedError(
    Error,
    "ERR_INVALID_STATE",
    `This zlib stream was begun in an earlier cell, and ${why}. Make a new one, and end it in the same cell`,
  );

export class HostStream {
  #id = ++lastId;
  #settings;
  #dictionary;
  #service = "";
  #steps = 0;
  #checksum = 0;
  /** @type {[Step, Uint8Array][] | undefined} */
  #journal;
  #journalBytes = 0;
  #unread = new Uint8Array(0);

  /**
   * @param {object} settings
   * @param {Uint8Array | undefined} dictionary
   * @param {boolean} mayLast Whether it may still be open when the cell ends.
   */
  constructor(settings, dictionary, mayLast) {
    this.#settings = settings;
    this.#dictionary = dictionary;
    this.#open();
    if (!mayLast) return;
    this.#journal = [];
    abandoned.register(this, this.#id, this);
  }

  #open() {
    const header = { ...this.#settings, id: this.#id };
    this.#service = callForHeader("codec_open", header, this.#dictionary);
  }

  /** @param {Step} step @param {number} number @param {Uint8Array} input */
  #send(step, number, input) {
    return call(this.#service, { ...step, id: this.#id, number }, input);
  }

  #reopen() {
    if (!this.#journal)
      throw cannotGoOn(`one that has read over ${JOURNAL_MIB} MiB ends with its cell`);
    this.#open();
    let checksum = 0;
    for (const [number, [step, input]] of this.#journal.entries())
      ({ checksum } = this.#send(step, number, input).header);
    if (checksum === this.#checksum) return;
    this.close();
    throw cannotGoOn("this version of the server compresses in another way");
  }

  /** @param {Step} step @param {Uint8Array} input @returns {Progress} */
  step(step, input) {
    let answer;
    try {
      answer = this.#send(step, this.#steps, input);
    } catch (error) {
      if (Object(error).code !== "ERR_NO_SUCH_STREAM") throw error;
      this.#reopen();
      answer = this.#send(step, this.#steps, input);
    }
    const { read, ended, failure, checksum } = answer.header;
    if (failure) {
      const { message, errno, code } = failure;
      throw Object.assign(new Error(message), { errno, code });
    }
    if (ended) this.#journal = undefined;
    else if (this.#journal) this.#record(step, input, read);
    this.#checksum = checksum;
    this.#steps++;
    return { output: answer.body, read, ended };
  }

  /**
   * What a step leaves unread comes again in the next, so the journal holds it only once.
   * @param {Step} step @param {Uint8Array} input @param {number} read
   */
  #record(step, input, read) {
    const kept =
      host.compareBytes(this.#unread, input) === 0 ? this.#unread : new Uint8Array(input);
    this.#journalBytes += ENTRY_BYTES + (kept === this.#unread ? 0 : kept.length);
    this.#unread = kept.subarray(read);
    this.#journal?.push([step, kept]);
    if (this.#journalBytes > JOURNAL_MIB << 20) this.#journal = undefined;
  }

  close() {
    abandoned.unregister(this);
    closeOnHost(this.#id);
  }
}
