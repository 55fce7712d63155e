// Making a `CryptoKey`, and its raw and JWK forms.

import { codedError } from "../../errors/codes.js";
import { domException } from "../../web/events.js";
import { asBuffer } from "../buffer.js";
import { bytesOf } from "../encodings.js";
import { isBinary } from "./arguments.js";
import { keyRecords, makeKey } from "./key_records.js";
import { CryptoKey, recordOf } from "./keys.js";
import { algorithmFor, binary, dataError, parametersOf } from "./web_algorithms.js";

const FORMATS = ["raw", "jwk", "pkcs8", "spki"];
const USAGES = "encrypt decrypt sign verify deriveKey deriveBits wrapKey unwrapKey".split(" ");

/** @param {unknown} value @param {string[]} values @param {string} type */
function oneOf(value, values, type) {
  if (values.includes(String(value))) return String(value);
  const message = `The value '${value}' is not a valid enum value of type ${type}.`;
  throw codedError(TypeError, "ERR_INVALID_ARG_VALUE", message);
}

/** @param {unknown} key @param {string} subject */
export function expectKey(key, subject) {
  if (keyRecords.get(key)?.kind !== "CryptoKey")
    throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", `${subject} is not of type CryptoKey.`);
  return recordOf(key, "CryptoKey");
}

/** @param {any} given @param {{ name: string, usages?: string[] }} kind */
function usagesOf(given, { name, usages: allowed }) {
  if (typeof given !== "object" || !given?.[Symbol.iterator])
    throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", "keyUsages is not a sequence.");
  const usages = [...new Set(Array.from(given, (usage) => oneOf(usage, USAGES, "KeyUsage")))];
  if (!usages.every((usage) => allowed?.includes(usage))) {
    const family = name === "PBKDF2" ? "a PBKDF2" : `an ${name.split("-")[0]}`;
    throw domException(`Unsupported key usage for ${family} key`, "SyntaxError");
  }
  return usages;
}

/** @param {any} jwk @param {string[]} usages @param {boolean} extractable */
function secretOfJwk(jwk, usages, extractable) {
  if (Object(jwk) !== jwk || isBinary(jwk) || !jwk.kty) throw dataError("Invalid keyData");
  if (jwk.kty !== "oct") throw dataError('Invalid JWK "kty" Parameter');
  if (jwk.use !== undefined && jwk.use !== (/sign|verify/.test(usages[0]) ? "sig" : "enc"))
    throw dataError('Invalid JWK "use" Parameter');
  if (jwk.key_ops && new Set(jwk.key_ops).size < jwk.key_ops.length)
    throw dataError("Duplicate key operation");
  if (jwk.key_ops && !usages.every((usage) => jwk.key_ops.includes(usage)))
    throw dataError("Key operations and usage mismatch");
  if (jwk.ext === false && extractable)
    throw dataError('JWK "ext" Parameter and extractable mismatch');
  if (typeof jwk.k !== "string") throw dataError("Invalid keyData");
  return bytesOf(jwk.k, "base64url");
}

/** @param {unknown} wanted The format. @param {any} data @param {unknown} given The algorithm. @param {unknown} mayExport @param {unknown} uses */
export function importKey(wanted, data, given, mayExport, uses) {
  const [format, kind] = [oneOf(wanted, FORMATS, "KeyFormat"), algorithmFor(given, "describe")];
  const [{ name }, usages, extractable] = [kind, usagesOf(uses, kind), Boolean(mayExport)];
  if (extractable && kind.derive)
    throw domException(`${name} keys are not extractable`, "SyntaxError");
  if (format !== "raw" && !(format === "jwk" && kind.jwkName))
    throw domException(`Unable to import ${name} key with format ${format}`, "NotSupportedError");
  if (usages.length === 0)
    throw domException("Usages cannot be empty when importing a secret key.", "SyntaxError");
  const secret =
    format === "raw" ? binary(data, "keyData").slice() : secretOfJwk(data, usages, extractable);
  const algorithm = { name, ...kind.describe(parametersOf(given), secret) };
  if (format === "jwk" && data.alg !== undefined && data.alg !== kind.jwkName?.(algorithm))
    throw dataError('JWK "alg" does not match the requested algorithm');
  return makeKey(CryptoKey, { kind: "CryptoKey", secret, algorithm, extractable, usages });
}

/** @param {unknown} wanted The format. @param {unknown} key */
export function exportKey(wanted, key) {
  const format = oneOf(wanted, FORMATS, "KeyFormat");
  const { secret, algorithm, extractable, usages } = expectKey(key, "key");
  if (!extractable) throw domException("key is not extractable", "InvalidAccessException");
  if (format === "raw") return secret.slice().buffer;
  if (format !== "jwk") {
    const message = `Unable to export ${algorithm.name} secret key using ${format} format`;
    throw domException(message, "InvalidAccessError");
  }
  const k = asBuffer(secret).toString("base64url");
  const alg = algorithmFor(algorithm, "jwkName").jwkName(algorithm);
  return { key_ops: [...usages], ext: true, kty: "oct", k, alg };
}
