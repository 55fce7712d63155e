// Names of files, which on Unix are any bytes.
//
// Within this folder a name is a string. In one that is not UTF-8, a byte from 0x80 up stands as a
// lone surrogate, as in Python. Code outside never sees those: it gets U+FFFD or a Buffer.

import { invalidType, invalidValue } from "../../errors/codes.js";
import { host } from "../../host.js";
import { bufferOrText } from "../buffer.js";
import { encodingOf, joinBytes } from "../encodings.js";
import { workingFolder } from "../path.js";
import { fileURLToPath, isUrl } from "../file_urls.js";

const SURROGATE_BASE = 0xdc00;

/** @param {Uint8Array} bytes */
export function nameFromBytes(bytes) {
  const text = encodingOf().decode(bytes);
  if (!text.includes("\uFFFD")) return text;
  return Array.from(bytes, (byte) =>
    String.fromCharCode(byte < 0x80 ? byte : SURROGATE_BASE + byte),
  ).join("");
}

/** @param {string} name */
export function bytesOfName(name) {
  const pieces = name.split(/([\udc80-\udcff])/u);
  return joinBytes(
    pieces.map((piece, index) =>
      index % 2 ? Uint8Array.of(piece.charCodeAt(0) - SURROGATE_BASE) : host.encodeUtf8(piece),
    ),
  );
}

/** @param {any} given A string, a Buffer or a `file:` URL. @returns {string} */
export function nameOf(given, argument = "path") {
  const text = isUrl(given) ? fileURLToPath(given) : given;
  if (typeof text !== "string" && !(text instanceof Uint8Array))
    throw invalidType(argument, "of type string or an instance of Buffer or URL", given);
  const name = typeof text === "string" ? text.toWellFormed() : nameFromBytes(text);
  if (name.includes("\0"))
    throw invalidValue(argument, text, "must be a string, Uint8Array, or URL without null bytes");
  return name;
}

/** @param {string} name @param {string} [encoding] @returns {any} The name as Node gives it. */
export function shown(name, encoding) {
  if (!encoding && name.isWellFormed()) return name;
  return bufferOrText(bytesOfName(name), encoding || "utf8");
}

/** @param {string} name It is not tidied: only the host can tell where `..` leads. */
export function forHost(name) {
  const whole = name === "" || name.startsWith("/") ? name : `${workingFolder.path}/${name}`;
  return whole.isWellFormed() ? whole : bytesOfName(whole);
}
