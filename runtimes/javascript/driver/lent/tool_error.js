// The error of a tool call that failed or was refused.

import { defineHidden } from "../properties.js";

export class ToolError extends Error {
  /** @param {string} [message] @param {{ code?: string, cause?: unknown }} [options] */
  constructor(message, options) {
    super(message, options);
    this.code = options?.code;
  }
}
defineHidden(ToolError.prototype, { name: "ToolError" });

/** @param {any} error What a service threw. Only its refusals have a code. */
export const asToolError = (error) =>
  typeof error?.code === "string" ? new ToolError(error.message, { code: error.code }) : error;
