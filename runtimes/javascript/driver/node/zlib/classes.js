// zlib's streams. They are functions, not classes: packages call them without `new`, and inherit
// from them with `Inflate.call(this, options)`.

import { codedError, invalidType } from "../../errors/codes.js";
import { schedule } from "../../loop.js";
import { defineHidden } from "../../properties.js";
import { asBuffer } from "../buffer.js";
import { bytesOf, joinBytes } from "../encodings.js";
import { nextTick, stream } from "../stream.js";
import { constants } from "./constants.js";
import { Handle, LARGEST_OUTPUT } from "./handle.js";
import { HostStream } from "./host_stream.js";
import {
  brotliSettings,
  dictionaryOf,
  numberOption,
  streamFields,
  zlibSettings,
} from "./options.js";

const { Transform, finished } = stream;

/** @type {WeakMap<object, number>} The empty chunks that `flush` writes, each with its kind. */
const flushes = new WeakMap();
/** @type {WeakMap<object, () => void>} What a stream goes on with, once its output is wanted. */
const paused = new WeakMap();

const emptyBuffer = () => asBuffer(new Uint8Array(0));

/** @param {number} limit */
export const tooLarge = (limit) =>
  codedError(
    RangeError,
    "ERR_BUFFER_TOO_LARGE",
    `Cannot create a Buffer larger than ${limit} bytes`,
  );

/** @param {Function} child @param {Function} parent */
function inherit(child, parent) {
  Object.setPrototypeOf(child.prototype, parent.prototype);
  Object.setPrototypeOf(child, parent);
}

/** @param {any} engine @returns {Handle} */
function handleOf(engine) {
  if (engine._handle) return engine._handle;
  throw codedError(Error, "ERR_INTERNAL_ASSERTION", "zlib binding closed");
}

/** @param {any} engine */
function closeHandle(engine) {
  engine._handle?.close();
  engine._handle = null;
}

/**
 * Passes a chunk through, a step in each turn of the loop, and no faster than its output is read.
 * @param {any} engine @param {Uint8Array} input @param {number} flag
 * @param {(error?: unknown) => void} done
 */
function passThrough(engine, input, flag, done) {
  function step() {
    if (engine.destroyed || !engine._handle) return done();
    let progress;
    try {
      progress = handleOf(engine).advance(input, flag, engine._chunkSize);
    } catch (error) {
      return engine.destroy(error);
    }
    const { output, read, hasMore } = progress;
    engine.bytesWritten += read;
    input = input.subarray(read);
    const isWanted = output.length === 0 || engine.push(asBuffer(output));
    if (engine.destroyed) return done();
    if (hasMore) return isWanted ? schedule(step) : paused.set(engine, step);
    // What is left follows the end of the compressed data.
    if (input.length > 0) engine.push(null);
    return done();
  }
  schedule(step);
}

/** @param {any} engine @param {Uint8Array} input @param {number} flag */
function convertWhole(engine, input, flag) {
  const handle = handleOf(engine);
  const pieces = [];
  let length = 0;
  try {
    for (let hasMore = true; hasMore;) {
      const room = Math.min(Math.max(engine._chunkSize, length), LARGEST_OUTPUT);
      const progress = handle.advance(input, flag, room);
      ({ hasMore } = progress);
      engine.bytesWritten += progress.read;
      input = input.subarray(progress.read);
      pieces.push(progress.output);
      length += progress.output.length;
      if (length > engine._maxOutputLength) throw tooLarge(engine._maxOutputLength);
    }
  } finally {
    closeHandle(engine);
  }
  return asBuffer(pieces.length === 1 ? pieces[0] : joinBytes(pieces, length));
}

/**
 * @this {any}
 * @param {Record<string, any>} options
 * @param {import("./handle.js").Settings} settings
 * @param {Uint8Array} [dictionary]
 */
function ZlibBase(options, settings, dictionary) {
  const fields = streamFields(options, settings.codec.startsWith("brotli"));
  const bytesOnly = { encoding: null, objectMode: false, writableObjectMode: false };
  Transform.call(this, { autoDestroy: true, ...options, ...bytesOnly });
  this._writeState = new Uint32Array(2);
  this._handle = new Handle(settings, dictionary, this._writeState);
  Object.assign(this, fields, { bytesWritten: 0, _outOffset: 0 });
}
inherit(ZlibBase, Transform);

/** @type {ThisType<any> & Record<string, any>} */
const methods = {
  get _closed() {
    return !this._handle;
  },
  /** For packages that call `writeSync`. Nothing else needs it, so it is made when asked for. */
  get _outBuffer() {
    return (this._outBuffer = asBuffer(new Uint8Array(this._chunkSize)));
  },
  set _outBuffer(buffer) {
    defineHidden(this, { _outBuffer: buffer });
  },
  get bytesRead() {
    return this.bytesWritten;
  },
  set bytesRead(count) {
    this.bytesWritten = count;
  },
  reset() {
    handleOf(this).reset();
  },
  /** @param {any} [kind] @param {() => void} [callback] */
  flush(kind, callback) {
    if (typeof kind === "function") [kind, callback] = [undefined, kind];
    const flag = numberOption(kind, "kind", 0, constants.Z_BLOCK, this._defaultFullFlushFlag);
    if (this.writableFinished) {
      if (callback) nextTick(callback);
    } else if (this.writableEnded) {
      if (callback) this.once("end", callback);
    } else {
      const marker = emptyBuffer();
      flushes.set(marker, flag);
      this.write(marker, "", callback);
    }
  },
  /** @param {() => void} [callback] */
  close(callback) {
    if (callback) finished(this, callback);
    this.destroy();
  },
  /** @param {number} level @param {number} strategy @param {(error?: unknown) => void} [callback] */
  params(level, strategy, callback) {
    level = numberOption(level, "level", -1, 9, this._level);
    strategy = numberOption(strategy, "strategy", 0, constants.Z_FIXED, this._strategy);
    const apply = () => {
      if (this.destroyed) return;
      handleOf(this).params(level, strategy);
      Object.assign(this, { _level: level, _strategy: strategy });
    };
    const isSame = level === this._level && strategy === this._strategy;
    if (isSame || (handleOf(this).isUnused && this.writableLength === 0)) {
      if (!isSame) apply();
      if (callback) nextTick(callback);
      return;
    }
    this.flush(constants.Z_SYNC_FLUSH, () => {
      try {
        apply();
      } catch (error) {
        this.destroy(error);
      }
      if (!this.destroyed) callback?.();
    });
  },
  /** @param {Uint8Array} chunk @param {string} _ @param {() => void} done */
  _transform(chunk, _, done) {
    const isLast = this.writableEnded && this.writableLength === chunk.byteLength;
    const flag = isLast ? this._finishFlushFlag : (flushes.get(chunk) ?? this._defaultFlushFlag);
    if (!ArrayBuffer.isView(chunk)) throw invalidType("chunk", "an instance of Uint8Array", chunk);
    passThrough(this, chunk, flag, done);
  },
  /** @param {() => void} done */
  _flush(done) {
    this._transform(emptyBuffer(), "", done);
  },
  /** With this, `finish` does not wait for `_flush`, as in Node. @param {() => void} done */
  _final(done) {
    done();
  },
  /** @param {number} size */
  _read(size) {
    const step = paused.get(this);
    if (paused.delete(this)) schedule(/** @type {() => void} */ (step));
    Transform.prototype._read.call(this, size);
  },
  /** @param {unknown} error @param {(error: unknown) => void} done */
  _destroy(error, done) {
    closeHandle(this);
    done(error);
  },
  /** @param {Uint8Array} chunk @param {number} flag @param {() => void} [done] */
  _processChunk(chunk, flag, done) {
    if (typeof done === "function") return passThrough(this, bytesOf(chunk), flag, done);
    return convertWhole(this, bytesOf(chunk), flag);
  },
};
Object.defineProperties(ZlibBase.prototype, Object.getOwnPropertyDescriptors(methods));

/** @param {string} name @param {(engine: any, options: Record<string, any>) => void} initialize */
function defineClass(name, initialize) {
  /** @this {unknown} @param {unknown} [options] @returns {any} */
  function Class(options) {
    if (!(this instanceof Class)) return Reflect.construct(Class, [options]);
    return initialize(this, Object(options));
  }
  inherit(Class, ZlibBase);
  return Object.defineProperty(Class, "name", { value: name });
}

/** @param {string} name @param {string} codec @param {string} [format] */
const zlibClass = (name, codec, format) =>
  defineClass(name, (engine, options) => {
    const [settings, dictionary] = [zlibSettings(options, codec, format), dictionaryOf(options)];
    // The gzip format has no place for a dictionary, and Node leaves it out too.
    ZlibBase.call(engine, options, settings, format === "gzip" ? undefined : dictionary);
    Object.assign(engine, { _level: settings.level, _strategy: settings.strategy });
  });

/** @param {string} name @param {string} codec */
const brotliClass = (name, codec) =>
  defineClass(name, (engine, options) => {
    const settings = brotliSettings(options, codec);
    // The library refuses a parameter only as it starts, and Node throws that here.
    if (settings.parameters.length > 0) new HostStream(settings, undefined, false).close();
    ZlibBase.call(engine, options, settings);
  });

/** @type {Record<string, any>} */
export const classes = {
  Deflate: zlibClass("Deflate", "deflate", "zlib"),
  Inflate: zlibClass("Inflate", "inflate", "zlib"),
  Gzip: zlibClass("Gzip", "deflate", "gzip"),
  Gunzip: zlibClass("Gunzip", "inflate", "gzip"),
  DeflateRaw: zlibClass("DeflateRaw", "deflate", "raw"),
  InflateRaw: zlibClass("InflateRaw", "inflate", "raw"),
  Unzip: zlibClass("Unzip", "inflate"),
  BrotliCompress: brotliClass("BrotliCompress", "brotli_compress"),
  BrotliDecompress: brotliClass("BrotliDecompress", "brotli_decompress"),
};
