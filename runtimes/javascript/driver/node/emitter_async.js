// `EventEmitterAsyncResource`: an emitter whose listeners run in the context in which it was made.

import { expectType } from "../errors/codes.js";
import { loadBuiltin } from "../modules/builtins.js";
import { EventEmitter } from "./events.js";

export class EventEmitterAsyncResource extends EventEmitter {
  #resource;

  /** @param {any} [given] Options, or a name. */
  constructor(given) {
    const options = typeof given === "string" ? { name: given } : given;
    if (new.target === EventEmitterAsyncResource)
      expectType(options?.name, "options.name", "string");
    super(options);
    const { AsyncResource } = loadBuiltin("async_hooks");
    this.#resource = new AsyncResource(options?.name || new.target.name, options);
    this.#resource.eventEmitter = this;
  }

  /** @param {unknown[]} event */
  emit(...event) {
    return this.#resource.runInAsyncScope(super.emit, this, ...event);
  }

  emitDestroy() {
    this.#resource.emitDestroy();
  }

  get asyncId() {
    return this.#resource.asyncId();
  }

  get triggerAsyncId() {
    return this.#resource.triggerAsyncId();
  }

  get asyncResource() {
    return this.#resource;
  }
}
