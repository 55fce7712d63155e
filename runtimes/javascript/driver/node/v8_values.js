// `v8.serialize` and `v8.deserialize`. They keep what V8's keep, in a format that only they read.

import { invalidType, unavailable } from "../errors/codes.js";
import { Buffer } from "./buffer.js";
import { parse, stringify } from "./child/advanced.js";

const HEADER = "QuickJS value 1\n";

/** @param {unknown} value */
export const serialize = (value) => Buffer.from(HEADER + stringify(value));

/** @param {any} bytes */
export function deserialize(bytes) {
  if (!ArrayBuffer.isView(bytes)) throw invalidType("buffer", "a TypedArray or a DataView", bytes);
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString();
  if (text.startsWith(HEADER)) return parse(text.slice(HEADER.length));
  throw unavailable(
    "Reading what V8 has serialized",
    "the engine is QuickJS. Exchange JSON instead",
  );
}
