// `Intl.supportedValuesOf`.

import { supplemental } from "./cldr.js";
import { COLLATIONS } from "./collator.js";
import { UNITS } from "./number_data.js";
import { CALENDARS } from "./regions.js";
import { allZones } from "./zone_names.js";

/** ICU keeps this list by hand, so it is not that of the currencies which CLDR has as current. */
const CURRENCIES =
  `AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD
  BTN BWP BYN BZD CAD CDF CHF CLP CNY COP CRC CUC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP
  GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR
  KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR
  MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK
  SGD SHP SLE SLL SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS
  VES VND VUV WST XAF XCD XCG XDR XOF XPF XSU YER ZAR ZMW ZWG ZWL`.split(/\s+/);

/** @type {Record<string, () => Iterable<string>>} */
const LISTS = {
  calendar: () => CALENDARS,
  collation: () =>
    new Set(["emoji", "eor", ...Object.values(COLLATIONS).flatMap((all) => all ?? [])]),
  currency: () => CURRENCIES,
  numberingSystem() {
    const { numberingSystems } = supplemental("numberingSystems");
    return Object.keys(numberingSystems).filter((name) => numberingSystems[name]["_digits"]);
  },
  timeZone: () => allZones().flatMap(({ id, region }) => (region ? id : [])),
  unit: () => UNITS,
};

/** @param {unknown} given */
export function supportedValuesOf(given) {
  const key = `${given}`;
  if (!Object.hasOwn(LISTS, key)) throw new RangeError(`Invalid key : ${key}`);
  return [...LISTS[key]()].toSorted();
}
