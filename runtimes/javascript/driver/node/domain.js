// `domain`.

import { unavailableFunctions } from "../errors/codes.js";

export const domain = {
  ...unavailableFunctions("domain", "Domain create createDomain", "use try and catch"),
  _stack: [],
  active: null,
};
