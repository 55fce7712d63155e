// What Node has and this runtime has not, so that using it fails by name.

export const NO_NETWORK = "there is no network. Put the data in the workspace";
export const NO_THREADS = "there are no threads or shared servers. Use child_process";
export const NOT_V8 = "the engine is QuickJS, not V8";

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
