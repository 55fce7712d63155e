// What Node has and this runtime has not, so that using it fails by name.

export const NO_NETWORK = "there is no network. Put the data in the workspace";
const NO_THREADS = "there are no threads or shared servers. Use child_process";

/** @param {string} names @param {string} [why] @returns {[string, string | undefined][]} */
const because = (names, why) => names.split(/\s+/).map((name) => [name, why]);

/** Each with what to do instead, where there is something to say. */
export const ABSENT_MODULES = new Map([
  ...because("dgram dns dns/promises http http2 https net tls", NO_NETWORK),
  ...because("cluster worker_threads", NO_THREADS),
  ...because("node:test node:test/reporters", "use node:assert"),
  ...because("node:sqlite", "use the language sqlite"),
  ...because(`async_hooks constants diagnostics_channel domain inspector inspector/promises path/win32
    punycode repl stream/web sys trace_events vm wasi`),
]);

/** @type {Record<string, string>} */
export const ABSENT_FUNCTIONS = {
  assert: `CallTracker`,
  buffer: `Blob File SlowBuffer resolveObjectURL transcode`,
  console: `context createTask profile profileEnd timeStamp`,
  crypto: `Certificate Cipher Cipheriv Decipher Decipheriv DiffieHellman DiffieHellmanGroup
    ECDH Hmac KeyObject Sign Verify X509Certificate checkPrime checkPrimeSync
    createCipheriv createDecipheriv createDiffieHellman createDiffieHellmanGroup
    createECDH createPrivateKey createPublicKey createSecretKey createSign
    createVerify diffieHellman generateKey generateKeyPair generateKeyPairSync
    generateKeySync generatePrime generatePrimeSync getCipherInfo getCiphers
    getCurves getDiffieHellman getFips hkdf hkdfSync privateDecrypt privateEncrypt
    publicDecrypt publicEncrypt scrypt scryptSync secureHeapUsed setEngine setFips
    sign verify`,
  events: `EventEmitterAsyncResource`,
  fs: `Dir FileReadStream FileWriteStream chown chownSync
    fchown fchownSync futimes futimesSync lchown lchownSync link linkSync
    lutimes lutimesSync openAsBlob opendir opendirSync readv readvSync statfs
    statfsSync symlink symlinkSync unwatchFile watch watchFile writev writevSync`,
  "fs/promises": `chown lchmod lchown link lutimes opendir statfs symlink watch`,
  module: `SourceMap findSourceMap register syncBuiltinESMExports`,
  os: `getPriority setPriority`,
  path: `matchesGlob`,

  perf_hooks: `Performance PerformanceEntry PerformanceMark PerformanceMeasure
    PerformanceObserver PerformanceObserverEntryList PerformanceResourceTiming
    createHistogram monitorEventLoopDelay`,
  process: `abort assert availableMemory binding constrainedMemory cpuUsage dlopen
    getActiveResourcesInfo getgroups
    hasUncaughtExceptionCaptureCallback initgroups loadEnvFile openStdin
    reallyExit resourceUsage setSourceMapsEnabled
    setUncaughtExceptionCaptureCallback setegid seteuid setgid setgroups setuid`,
  querystring: `unescapeBuffer`,
  readline: `clearScreenDown emitKeypressEvents moveCursor`,
  "readline/promises": `Readline`,
  stream: `duplexPair`,
  "stream/consumers": `blob`,
  timers: `active enroll unenroll`,
  tty: `ReadStream WriteStream`,
  url: `Url domainToUnicode format parse resolve resolveObject urlToHttpOptions`,
  util: `MIMEParams MIMEType aborted getSystemErrorMap getSystemErrorName isBoolean
    isBuffer isDate isError isFunction isNull isNullOrUndefined isNumber isObject
    isPrimitive isRegExp isString isSymbol isUndefined log parseEnv
    transferableAbortController transferableAbortSignal`,
  "util/types": `isCryptoKey isExternal isKeyObject isModuleNamespaceObject`,
  v8: `DefaultDeserializer DefaultSerializer Deserializer Serializer cachedDataVersionTag
    deserialize getHeapCodeStatistics getHeapSnapshot getHeapSpaceStatistics getHeapStatistics
    serialize setFlagsFromString writeHeapSnapshot`,
  zlib: `BrotliCompress BrotliDecompress Deflate DeflateRaw Gunzip Gzip Inflate
    InflateRaw Unzip brotliCompress brotliCompressSync brotliDecompress
    brotliDecompressSync createBrotliCompress createBrotliDecompress`,
};
