// zlib's and Brotli's constants.

/**
 * @param {string} prefix @param {string} names A dash stands for a number that has no name.
 * @returns {Record<string, number>}
 */
function counting(prefix, names, first = 0, step = 1) {
  const entries = names.split(/\s+/).map((name, index) => [prefix + name, first + index * step]);
  return Object.fromEntries(entries.filter(([name]) => name !== `${prefix}-`));
}

const statuses = {
  ...counting("Z_", "OK STREAM_END NEED_DICT"),
  ...counting("Z_", "ERRNO STREAM_ERROR DATA_ERROR MEM_ERROR BUF_ERROR VERSION_ERROR", -1, -1),
};

/** Each status by its name, and each name by its status. */
export const codes = Object.freeze({
  ...statuses,
  ...Object.fromEntries(Object.entries(statuses).map(([name, status]) => [status, name])),
});

/** @type {Readonly<Record<string, number>>} */
export const constants = Object.freeze(
  Object.assign(Object.create(null), {
    ...counting("Z_", "NO_FLUSH PARTIAL_FLUSH SYNC_FLUSH FULL_FLUSH FINISH BLOCK"),
    ...statuses,
    Z_NO_COMPRESSION: 0,
    Z_BEST_SPEED: 1,
    Z_BEST_COMPRESSION: 9,
    Z_DEFAULT_COMPRESSION: -1,
    ...counting("Z_", "FILTERED HUFFMAN_ONLY RLE FIXED", 1),
    Z_DEFAULT_STRATEGY: 0,
    ZLIB_VERNUM: 0x1310,
    ...counting("", "DEFLATE INFLATE GZIP GUNZIP DEFLATERAW INFLATERAW UNZIP", 1),
    ...counting("BROTLI_", "DECODE ENCODE", 8),
    Z_MIN_WINDOWBITS: 8,
    Z_MAX_WINDOWBITS: 15,
    Z_DEFAULT_WINDOWBITS: 15,
    Z_MIN_CHUNK: 64,
    Z_MAX_CHUNK: Infinity,
    Z_DEFAULT_CHUNK: 16384,
    Z_MIN_MEMLEVEL: 1,
    Z_MAX_MEMLEVEL: 9,
    Z_DEFAULT_MEMLEVEL: 8,
    Z_MIN_LEVEL: -1,
    Z_MAX_LEVEL: 9,
    Z_DEFAULT_LEVEL: -1,
    ...counting("BROTLI_OPERATION_", "PROCESS FLUSH FINISH EMIT_METADATA"),
    ...counting(
      "BROTLI_PARAM_",
      `MODE QUALITY LGWIN LGBLOCK DISABLE_LITERAL_CONTEXT_MODELING SIZE_HINT LARGE_WINDOW NPOSTFIX
      NDIRECT`,
    ),
    ...counting("BROTLI_MODE_", "GENERIC TEXT FONT"),
    BROTLI_DEFAULT_MODE: 0,
    BROTLI_MIN_QUALITY: 0,
    BROTLI_MAX_QUALITY: 11,
    BROTLI_DEFAULT_QUALITY: 11,
    BROTLI_MIN_WINDOW_BITS: 10,
    BROTLI_MAX_WINDOW_BITS: 24,
    BROTLI_LARGE_MAX_WINDOW_BITS: 30,
    BROTLI_DEFAULT_WINDOW: 22,
    BROTLI_MIN_INPUT_BLOCK_BITS: 16,
    BROTLI_MAX_INPUT_BLOCK_BITS: 24,
    ...counting("BROTLI_DECODER_RESULT_", "ERROR SUCCESS NEEDS_MORE_INPUT NEEDS_MORE_OUTPUT"),
    ...counting("BROTLI_DECODER_PARAM_", "DISABLE_RING_BUFFER_REALLOCATION LARGE_WINDOW"),
    ...counting("BROTLI_DECODER_", "NO_ERROR SUCCESS NEEDS_MORE_INPUT NEEDS_MORE_OUTPUT"),
    ...counting(
      "BROTLI_DECODER_ERROR_FORMAT_",
      `EXUBERANT_NIBBLE RESERVED EXUBERANT_META_NIBBLE SIMPLE_HUFFMAN_ALPHABET SIMPLE_HUFFMAN_SAME
      CL_SPACE HUFFMAN_SPACE CONTEXT_MAP_REPEAT BLOCK_LENGTH_1 BLOCK_LENGTH_2 TRANSFORM DICTIONARY
      WINDOW_BITS PADDING_1 PADDING_2 DISTANCE`,
      -1,
      -1,
    ),
    ...counting(
      "BROTLI_DECODER_ERROR_",
      `DICTIONARY_NOT_SET INVALID_ARGUMENTS ALLOC_CONTEXT_MODES ALLOC_TREE_GROUPS - -
      ALLOC_CONTEXT_MAP ALLOC_RING_BUFFER_1 ALLOC_RING_BUFFER_2 - - ALLOC_BLOCK_TYPE_TREES
      UNREACHABLE`,
      -19,
      -1,
    ),
  }),
);
