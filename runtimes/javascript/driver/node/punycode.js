// `punycode`: the package that Node itself bundles.

import { loadVendored } from "../modules/vendor.js";

export const punycode = loadVendored("punycode/punycode.js");
