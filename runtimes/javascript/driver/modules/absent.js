// What Node has and this runtime has not, so that using it fails by name.

import { unavailable } from "../errors/codes.js";
import { callForHeader } from "../services.js";

const NO_NETWORK = "there is no network. Put the data in the workspace";
const NO_SOCKETS =
  "code has no sockets or servers. fetch, http.request and https.request reach the origins that the operator allows";
export const NO_THREADS = "there are no threads or shared servers. Use child_process";
export const NOT_V8 = "the engine is QuickJS, not V8";

const hasOrigins = () => callForHeader("access", {}).origins.length > 0;

/** It is asked each time, since a session may go on under a server that lends something else. */
export const whyNoSockets = () => (hasOrigins() ? NO_SOCKETS : NO_NETWORK);

/** @param {string} name What is about to make an HTTP request. */
export function expectOrigins(name) {
  if (!hasOrigins()) throw unavailable(name, NO_NETWORK);
}

const NO_GLOBS = { matchesGlob: "install minimatch or picomatch" };

/** @type {Record<string, Record<string, string>>} Functions that modules get as stand-ins, and why. */
export const ABSENT_FUNCTIONS = {
  child_process: { _forkChild: "it is part of Node's native code" },
  module: {
    SourceMap: "install @jridgewell/trace-mapping",
    register:
      "import has no hooks. TypeScript runs without one, and require has require.extensions",
    syncBuiltinESMExports: "a named import of a built-in is fixed. Use its default export",
  },
  path: NO_GLOBS,
  "path/win32": NO_GLOBS,
};
