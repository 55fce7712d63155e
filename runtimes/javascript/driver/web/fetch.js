// `Headers`, `FormData`, `Request` and `Response`: Node's own, as published in the undici package.

import { loadBuiltin } from "../modules/builtins.js";
import { loadVendored } from "../modules/vendor.js";

const { Blob, File } = loadBuiltin("buffer");
const { ReadableStream, TransformStream } = loadBuiltin("stream/web");
const builtins = new Proxy({}, { get: (_, name) => loadBuiltin(String(name)) });

/** @param {string} name */
const load = (name) =>
  loadVendored(`undici/lib/web/fetch/${name}.js`, builtins, {
    Blob,
    File,
    ReadableStream,
    TransformStream,
  });

export const { FormData } = load("formdata");
export const { Headers } = load("headers");
export const { Response } = load("response");
// This comes last, since it needs what the response's file says of bodies.
export const { Request } = load("request");
