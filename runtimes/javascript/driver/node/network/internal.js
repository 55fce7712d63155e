// The parts of `http` and `tls` that Node also lists as modules, with names such as `_http_agent`.

import { http } from "./http.js";
import { hasInvalidCharacter, isToken } from "./http_messages.js";
import { needNetwork } from "./net.js";
import { tls } from "./tls.js";

/** @param {Record<string, unknown>} module @param {string} names */
const pick = (module, names) =>
  Object.fromEntries(names.split(" ").map((name) => [name, module[name]]));

/** @param {string} names */
const symbols = (names) => Object.fromEntries(names.split(" ").map((name) => [name, Symbol(name)]));

export const httpAgent = pick(http, "Agent globalAgent");
export const httpClient = pick(http, "ClientRequest");
export const httpCommon = {
  ...needNetwork("_http_common", "HTTPParser freeParser isLenient prepareError"),
  ...symbols("kIncomingMessage"),
  CRLF: "\r\n",
  _checkInvalidHeaderChar: hasInvalidCharacter,
  _checkIsHttpToken: isToken,
  chunkExpression: /\bchunked\b/i,
  continueExpression: /\b100-continue\b/i,
  methods: [...http.METHODS],
  parsers: needNetwork("_http_common.parsers", "alloc free"),
};
export const httpIncoming = {
  ...pick(http, "IncomingMessage"),
  ...needNetwork("_http_incoming", "readStart readStop"),
};
export const httpOutgoing = {
  ...pick(http, "OutgoingMessage validateHeaderName validateHeaderValue"),
  ...needNetwork("_http_outgoing", "parseUniqueHeadersOption"),
  ...symbols("kHighWaterMark kUniqueHeaders"),
};
export const httpServer = {
  ...pick(http, "STATUS_CODES Server ServerResponse _connectionListener"),
  ...needNetwork("_http_server", "httpServerPreClose setupConnectionsTracking storeHTTPOptions"),
  ...symbols("kConnectionsCheckingInterval kServerResponse"),
};
export const { StreamWrap: streamWrap } = needNetwork("_stream_wrap", "StreamWrap");
export const tlsCommon = {
  ...pick(tls, "SecureContext createSecureContext"),
  ...needNetwork("_tls_common", "translatePeerCertificate"),
};
export const tlsWrap = pick(tls, "Server TLSSocket connect createServer");
