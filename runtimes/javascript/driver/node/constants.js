// `os.constants`, and `constants`, which holds those of `os`, `fs` and `crypto` together.

import { constants as cryptoConstants } from "./crypto/constants.js";
import { fs } from "./fs/fs.js";
import { SIGNALS } from "./signals.js";

/**
 * @param {string} prefix
 * @param {string} table Entries such as `NAME=1`, separated by white space.
 * @returns {Record<string, number>}
 */
export function numbers(prefix, table) {
  const entries = table.split(/\s+/).map((entry) => entry.split("="));
  return withoutPrototype(Object.fromEntries(entries.map(([name, n]) => [prefix + name, +n])));
}

/** @template {object} T @param {T} object @returns {T} */
const withoutPrototype = (object) => Object.setPrototypeOf(object, null);

const errno = numbers(
  "E",
  `2BIG=7 ACCES=13 ADDRINUSE=98 ADDRNOTAVAIL=99 AFNOSUPPORT=97 AGAIN=11 ALREADY=114 BADF=9 BADMSG=74
  BUSY=16 CANCELED=125 CHILD=10 CONNABORTED=103 CONNREFUSED=111 CONNRESET=104 DEADLK=35
  DESTADDRREQ=89 DOM=33 DQUOT=122 EXIST=17 FAULT=14 FBIG=27 HOSTUNREACH=113 IDRM=43 ILSEQ=84
  INPROGRESS=115 INTR=4 INVAL=22 IO=5 ISCONN=106 ISDIR=21 LOOP=40 MFILE=24 MLINK=31 MSGSIZE=90
  MULTIHOP=72 NAMETOOLONG=36 NETDOWN=100 NETRESET=102 NETUNREACH=101 NFILE=23 NOBUFS=105 NODATA=61
  NODEV=19 NOENT=2 NOEXEC=8 NOLCK=37 NOLINK=67 NOMEM=12 NOMSG=42 NOPROTOOPT=92 NOSPC=28 NOSR=63
  NOSTR=60 NOSYS=38 NOTCONN=107 NOTDIR=20 NOTEMPTY=39 NOTSOCK=88 NOTSUP=95 NOTTY=25 NXIO=6
  OPNOTSUPP=95 OVERFLOW=75 PERM=1 PIPE=32 PROTO=71 PROTONOSUPPORT=93 PROTOTYPE=91 RANGE=34 ROFS=30
  SPIPE=29 SRCH=3 STALE=116 TIME=62 TIMEDOUT=110 TXTBSY=26 WOULDBLOCK=11 XDEV=18`,
);
const dlopen = numbers("RTLD_", "LAZY=1 NOW=2 GLOBAL=256 LOCAL=0 DEEPBIND=8");
const priority = numbers(
  "PRIORITY_",
  "LOW=19 BELOW_NORMAL=10 NORMAL=0 ABOVE_NORMAL=-7 HIGH=-14 HIGHEST=-20",
);
const signals = Object.freeze(
  withoutPrototype({ ...SIGNALS, SIGIOT: SIGNALS.SIGABRT, SIGPOLL: SIGNALS.SIGIO }),
);

export const osConstants = withoutPrototype({
  UV_UDP_REUSEADDR: 4,
  dlopen,
  errno,
  signals,
  priority,
});

export const constants = Object.freeze({
  ...dlopen,
  ...errno,
  ...priority,
  ...signals,
  ...fs.constants,
  ...cryptoConstants,
});
