// The messages between a parent and a child that it forked: a line of JSON for each.

import { codedError, expectArguments, expectObject } from "../../errors/codes.js";
import { invalidType, unavailable } from "../../errors/codes.js";
import { nextTick } from "../../loop.js";
import { loadDriverFile } from "../../modules/lazy.js";
import { PipeEnd, readablePipe, writablePipe } from "../pipes.js";

export const SERIALIZATION_VARIABLE = "NODE_CHANNEL_SERIALIZATION_MODE";

/**
 * Gives `owner` its `send`, `disconnect`, `connected` and `channel`, and emits its messages.
 * @param {any} owner A ChildProcess, or `process`.
 * @param {number[]} fds The reading and the writing one.
 * @param {(fd: number) => void} close
 * @param {string} [serialization]
 * @returns {any} The stream that messages come in on.
 */
export function openChannel(owner, [reading, writing], close, serialization) {
  /** @type {JSON} */
  const format = serialization === "advanced" ? loadDriverFile("node/child/advanced.js") : JSON;
  const incoming = readablePipe(new PipeEnd(reading), close).setEncoding("utf8");
  const outgoing = writablePipe(new PipeEnd(writing), close);
  /** @type {unknown[]} As in Node, messages are kept until someone listens. */
  const waiting = [];
  let unfinished = "";

  function deliver() {
    while (waiting.length > 0 && owner.listenerCount("message") > 0)
      owner.emit("message", waiting.shift(), undefined);
  }
  /** @param {any} message */
  function receive(message) {
    if (/^NODE_./s.test(typeof message?.cmd === "string" ? message.cmd : ""))
      return void owner.emit("internalMessage", message, undefined);
    waiting.push(message);
    return deliver();
  }
  function disconnect() {
    if (!owner.connected) return;
    Object.assign(owner, { connected: false, channel: null });
    outgoing.end();
    incoming.destroy();
    nextTick(() => owner.emit("disconnect"));
  }

  owner.on("newListener", (/** @type {unknown} */ name) => name === "message" && nextTick(deliver));
  incoming.on("end", disconnect).on("data", (/** @type {string} */ text) => {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    // Each has a tick of its own, so that a listener that throws loses none of the others.
    for (const line of lines) nextTick(() => receive(format.parse(line)));
  });
  // Each `send` reports its own failure.
  outgoing.on("error", () => {});

  Object.assign(owner, {
    connected: true,
    channel: { ref: () => void incoming.ref(), unref: () => void incoming.unref() },

    /** @param {unknown} message @param {any[]} rest */
    send(message, ...rest) {
      expectArguments(Number(message !== undefined), "message");
      if (!["string", "object", "number", "boolean"].includes(typeof message))
        throw invalidType("message", "one of type string, object, number, or boolean", message);
      const callback = typeof rest.at(-1) === "function" ? rest.pop() : undefined;
      if (rest[1] !== undefined) expectObject(rest[1], "options");
      if (rest[0]) throw unavailable("Sending a handle with a message");
      /** @param {unknown} [error] */
      const done = (error) =>
        callback ? callback(error ?? null) : error && owner.emit("error", error);
      if (owner.connected) return outgoing.write(`${format.stringify(message)}\n`, done);
      nextTick(() => done(codedError(Error, "ERR_IPC_CHANNEL_CLOSED", "Channel closed")));
      return false;
    },

    disconnect() {
      if (owner.connected) return disconnect();
      const message = "IPC channel is already disconnected";
      return void owner.emit("error", codedError(Error, "ERR_IPC_DISCONNECTED", message));
    },
  });
  return incoming;
}

/**
 * The child's side, which keeps the child alive only while it listens.
 * @param {any} process @param {number[]} fds @param {(fd: number) => void} close
 */
export function joinChannel(process, fds, close) {
  const incoming = openChannel(process, fds, close, process.env[SERIALIZATION_VARIABLE]).unref();
  delete process.env[SERIALIZATION_VARIABLE];
  const events = ["message", "disconnect"];
  process.on("newListener", (/** @type {any} */ name) => events.includes(name) && incoming.ref());
  process.on("removeListener", (/** @type {any} */ name) => {
    if (events.includes(name) && !events.some((each) => process.listenerCount(each) > 0))
      incoming.unref();
  });
}
