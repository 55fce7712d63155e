// `dns` and `dns/promises`.

import { invalidValue, unavailableFunctions } from "../../errors/codes.js";
import { whyNoSockets } from "../../modules/absent.js";

const QUERIES = `resolve resolve4 resolve6 resolveAny resolveCaa resolveCname resolveMx resolveNaptr
  resolveNs resolvePtr resolveSoa resolveSrv resolveTxt reverse`;
const FAILURES = `NODATA FORMERR SERVFAIL NOTFOUND NOTIMP REFUSED BADQUERY BADNAME BADFAMILY BADRESP
  CONNREFUSED TIMEOUT FILE NOMEM DESTRUCTION BADSTR BADFLAGS NONAME BADHINTS NOTINITIALIZED
  LOADIPHLPAPI ADDRGETNETWORKPARAMS CANCELLED`.split(/\s+/);

let order = "verbatim";

/** @param {string} name @param {(owner: string, names: string) => Record<string, any>} refusing */
function createModule(name, refusing) {
  const servers = { getServers: () => [], ...throwing(name, "setServers") };
  // oxlint-disable-next-line no-extraneous-class -- its methods follow
  class Resolver {}
  Object.assign(Resolver.prototype, servers, refusing(`${name}.Resolver`, QUERIES), {
    cancel() {},
  });
  return {
    ...refusing(name, `lookup lookupService ${QUERIES}`),
    ...Object.fromEntries(FAILURES.map((failure) => [failure, `E${failure}`])),
    ...servers,
    EOF: "EOF",
    Resolver,
    getDefaultResultOrder: () => order,
    /** @param {string} value */
    setDefaultResultOrder(value) {
      if (!["verbatim", "ipv4first", "ipv6first"].includes(value))
        throw invalidValue(
          "dnsOrder",
          value,
          "must be one of: 'verbatim', 'ipv4first', 'ipv6first'",
        );
      order = value;
    },
  };
}

/** @param {string} owner @param {string} names */
const throwing = (owner, names) => unavailableFunctions(owner, names, whyNoSockets);

/** @param {string} owner @param {string} names */
function rejecting(owner, names) {
  const entries = Object.entries(throwing(owner, names));
  return Object.fromEntries(entries.map(([name, refuse]) => [name, async () => refuse()]));
}

export const promises = createModule("dns.promises", rejecting);
export const dns = {
  ...createModule("dns", throwing),
  ADDRCONFIG: 32,
  ALL: 16,
  V4MAPPED: 8,
  promises,
};
