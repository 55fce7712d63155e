// What Node has and this runtime has not, so that using it fails by name.

export const NO_NETWORK = "there is no network. Put the data in the workspace";
export const NO_THREADS = "there are no threads or shared servers. Use child_process";
export const NOT_V8 = "the engine is QuickJS, not V8";

/** @type {Record<string, string>} The functions that a module gets as stand-ins, if it lacks them. */
export const ABSENT_FUNCTIONS = {
  buffer: `Blob File SlowBuffer resolveObjectURL transcode`,
  fs: `Dir FileReadStream FileWriteStream chown chownSync
    fchown fchownSync futimes futimesSync lchown lchownSync link linkSync
    lutimes lutimesSync openAsBlob opendir opendirSync readv readvSync statfs
    statfsSync symlink symlinkSync unwatchFile watch watchFile writev writevSync`,
  "fs/promises": `chown lchmod lchown link lutimes opendir statfs symlink watch`,
  module: `SourceMap register syncBuiltinESMExports`,
  path: `matchesGlob`,
  "path/win32": `basename dirname extname format isAbsolute join matchesGlob normalize parse relative
    resolve toNamespacedPath`,
  punycode: `decode encode toASCII toUnicode`,
  querystring: `unescapeBuffer`,
  readline: `clearScreenDown emitKeypressEvents moveCursor`,
  "readline/promises": `Readline`,
  stream: `duplexPair`,
  "stream/consumers": `blob`,
  "stream/web": `ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy DecompressionStream
    ReadableByteStreamController ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest
    ReadableStreamDefaultController ReadableStreamDefaultReader TextDecoderStream TextEncoderStream
    TransformStream TransformStreamDefaultController WritableStream WritableStreamDefaultController
    WritableStreamDefaultWriter`,
  url: `Url domainToUnicode format parse resolve resolveObject urlToHttpOptions`,
  zlib: `BrotliCompress BrotliDecompress Deflate DeflateRaw Gunzip Gzip Inflate
    InflateRaw Unzip brotliCompress brotliCompressSync brotliDecompress
    brotliDecompressSync createBrotliCompress createBrotliDecompress`,
};
