// `path`, and the working folder that relative paths start from.

import { codedError, unavailable } from "../errors/codes.js";
import { loadVendored } from "../modules/vendor.js";

export const workingFolder = { path: "/workspace" };

/** @type {any} */
export const path = loadVendored(
  "path-browserify/index.js",
  {},
  {
    process: { cwd: () => workingFolder.path },
    // The package refuses only arguments of the wrong type, and gives its errors no code.
    TypeError: function (/** @type {string} */ message) {
      return codedError(TypeError, "ERR_INVALID_ARG_TYPE", message);
    },
  },
);

const { format } = path;
/** @param {{ ext?: string }} parts */
path.format = (parts) =>
  format(/^[^.]/.test(parts?.ext ?? "") ? { ...parts, ext: `.${parts.ext}` } : parts);
/** @param {string} name */
path.toNamespacedPath = (name) => name;
Object.defineProperty(path, "win32", {
  enumerable: false,
  get() {
    throw unavailable("path.win32");
  },
});
