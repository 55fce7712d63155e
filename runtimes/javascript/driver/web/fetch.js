// `Headers`, `FormData`, `Request` and `Response`: Node's own, as published in the undici package.

import { loadBuiltin } from "../modules/builtins.js";
import { loadVendored } from "../modules/vendor.js";

const { Blob, File } = loadBuiltin("buffer");
const { ReadableStream, TransformStream } = loadBuiltin("stream/web");
const builtins = new Proxy({}, { get: (_, name) => loadBuiltin(String(name)) });

/** @param {string} name */
export const loadFetchFile = (name) =>
  loadVendored(`undici/lib/web/fetch/${name}.js`, builtins, {
    Blob,
    File,
    ReadableStream,
    TransformStream,
  });

export const { FormData } = loadFetchFile("formdata");
export const { Headers } = loadFetchFile("headers");
export const { Response } = loadFetchFile("response");
// This comes last, since it needs what the response's file says of bodies.
export const { Request } = loadFetchFile("request");

// Undici cancels a body once its response is collected. Here that happens at once, so a body that
// is held without its response would seem to be empty.
loadFetchFile("body").streamRegistry.register = () => {};
