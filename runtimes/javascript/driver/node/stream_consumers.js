// `stream/consumers`: all of a stream, or of any other asynchronous iterable, as one value.

import { Blob } from "../web/blob.js";
import { TextDecoder } from "../web/encoding.js";
import { Buffer } from "./buffer.js";

/** @param {AsyncIterable<unknown>} source */
async function blob(source) {
  const chunks = [];
  for await (const chunk of source) chunks.push(chunk);
  return new Blob(chunks);
}

/** @param {AsyncIterable<unknown>} source */
const arrayBuffer = async (source) => (await blob(source)).arrayBuffer();

/** @param {AsyncIterable<unknown>} source */
const buffer = async (source) => Buffer.from(await arrayBuffer(source));

/** @param {AsyncIterable<unknown>} source */
async function text(source) {
  const decoder = new TextDecoder();
  const pieces = [];
  for await (const chunk of source)
    pieces.push(typeof chunk === "string" ? chunk : decoder.decode(chunk, { stream: true }));
  return pieces.join("") + decoder.decode();
}

/** @param {AsyncIterable<unknown>} source */
const json = async (source) => JSON.parse(await text(source));

export const consumers = { arrayBuffer, blob, buffer, text, json };
