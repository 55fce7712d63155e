// The modules that serve Node's own tools: `inspector`, `repl`, `sea`, `trace_events` and `wasi`.

import { codedError, unavailableFunctions } from "../errors/codes.js";
import { NOT_V8 } from "../modules/absent.js";
import { builtinModules } from "../modules/builtins.js";
import { inherit } from "../properties.js";
import { console } from "./console.js";
import { EventEmitter } from "./events.js";

/** @this {any} */
function Session() {
  EventEmitter.call(this);
}
inherit(Session, EventEmitter, {
  ...unavailableFunctions("inspector.Session", "connect connectToMainThread post", NOT_V8),
  disconnect() {},
});

export const inspector = {
  ...unavailableFunctions("inspector", "open waitForDebugger", NOT_V8),
  Network: unavailableFunctions(
    "inspector.Network",
    "loadingFailed loadingFinished requestWillBeSent responseReceived",
    NOT_V8,
  ),
  Session,
  // These do what they do in Node while no debugger is attached.
  close() {},
  console: Object.fromEntries(Object.keys(console).map((name) => [name, () => {}])),
  url: () => undefined,
};

export const repl = {
  ...unavailableFunctions(
    "repl",
    "REPLServer isValidSyntax start writer",
    "there is no terminal. Run cells",
  ),
  REPL_MODE_SLOPPY: Symbol("repl-sloppy"),
  REPL_MODE_STRICT: Symbol("repl-strict"),
  Recoverable: class Recoverable extends SyntaxError {},
  builtinModules: builtinModules.filter((name) => !name.startsWith("_")),
};

function getAsset() {
  const message = "Operation cannot be invoked when not in a single-executable application";
  throw codedError(Error, "ERR_NOT_IN_SINGLE_EXECUTABLE_APPLICATION", message);
}

export const sea = {
  getAsset,
  getAssetAsBlob: getAsset,
  getRawAsset: getAsset,
  isSea: () => false,
};

export const traceEvents = {
  ...unavailableFunctions("trace_events", "createTracing", NOT_V8),
  getEnabledCategories: () => undefined,
};

export const wasi = unavailableFunctions("wasi", "WASI", "the engine cannot run WebAssembly");
