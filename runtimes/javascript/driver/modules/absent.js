// What Node has and this runtime has not, so that using it fails by name.

export const NO_NETWORK = "there is no network. Put the data in the workspace";
export const NO_THREADS = "there are no threads or shared servers. Use child_process";
export const NOT_V8 = "the engine is QuickJS, not V8";

/** @type {Record<string, string>} The functions that a module gets as stand-ins, if it lacks them. */
export const ABSENT_FUNCTIONS = {
  child_process: `_forkChild`,
  module: `SourceMap register syncBuiltinESMExports`,
  path: `matchesGlob`,
  "path/win32": `matchesGlob`,
};
