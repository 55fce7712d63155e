// `diagnostics_channel`. Node's own modules publish nothing on it here.

import { expectFunction, invalidType } from "../errors/codes.js";
import * as loop from "../loop.js";

const STAGES = ["start", "end", "asyncStart", "asyncEnd", "error"];

/** @type {Map<string | symbol, Channel>} */
const channels = new Map();

/** A subscriber's failure is not the publisher's. @param {unknown} error */
const throwLater = (error) =>
  loop.nextTick(() => {
    throw error;
  });

class Channel {
  /** @type {Function[]} Replaced, never changed, since a subscriber may unsubscribe. */
  #subscribers = [];
  /** @type {Map<any, (message: unknown) => unknown>} */
  #stores = new Map();

  /** @param {string | symbol} name */
  constructor(name) {
    this.name = name;
    channels.set(name, this);
  }

  get hasSubscribers() {
    return this.#subscribers.length + this.#stores.size > 0;
  }

  /** @param {Function} subscriber */
  subscribe(subscriber) {
    expectFunction(subscriber, "subscription");
    this.#subscribers = [...this.#subscribers, subscriber];
  }

  /** @param {Function} subscriber */
  unsubscribe(subscriber) {
    const at = this.#subscribers.indexOf(subscriber);
    if (at >= 0) this.#subscribers = this.#subscribers.toSpliced(at, 1);
    return at >= 0;
  }

  /** @param {unknown} message */
  publish(message) {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        throwLater(error);
      }
    }
  }

  /** @param {unknown} store An `AsyncLocalStorage`. @param {(message: unknown) => unknown} [transform] */
  bindStore(store, transform = (message) => message) {
    this.#stores.set(store, transform);
  }

  /** @param {unknown} store */
  unbindStore(store) {
    return this.#stores.delete(store);
  }

  /** @param {unknown} message @param {Function} work @param {unknown} [self] @param {unknown[]} args */
  runStores(message, work, self, ...args) {
    let run = () => {
      this.publish(message);
      return Reflect.apply(work, self, args);
    };
    for (const [store, transform] of this.#stores) {
      const inner = run;
      run = () => {
        let context;
        try {
          context = transform(message);
        } catch (error) {
          throwLater(error);
          return inner();
        }
        return store.run(context, inner);
      };
    }
    return run();
  }
}

/** @param {string | symbol} name */
function channel(name) {
  if (typeof name !== "string" && typeof name !== "symbol")
    throw invalidType("channel", "one of type string or symbol", name);
  return channels.get(name) ?? new Channel(name);
}

/** @param {any} source A name, or a channel for each stage. @param {string} stage */
function channelOfStage(source, stage) {
  if (typeof source === "string") return channel(`tracing:${source}:${stage}`);
  if (typeof source !== "object" || source === null) {
    const expected = "of type string or an instance of TracingChannel or Object";
    throw invalidType("nameOrChannels", expected, source);
  }
  if (source[stage] instanceof Channel) return source[stage];
  throw invalidType(`nameOrChannels.${stage}`, "an instance of Channel", source[stage]);
}

/** @param {any} tracing @param {any} context @param {unknown} error */
function publishError(tracing, context, error) {
  context.error = error;
  tracing.error.publish(context);
}

/** Runs `work` between the stages `start` and `end`. @param {any} tracing @param {any} context @param {() => any} work */
function trace(tracing, context, work) {
  return tracing.start.runStores(context, () => {
    try {
      return work();
    } catch (error) {
      publishError(tracing, context, error);
      throw error;
    } finally {
      tracing.end.publish(context);
    }
  });
}

class TracingChannel {
  /** @param {unknown} source */
  constructor(source) {
    for (const stage of STAGES)
      Object.defineProperty(this, stage, { value: channelOfStage(source, stage) });
  }

  get hasSubscribers() {
    return STAGES.some((stage) => Object(this)[stage].hasSubscribers);
  }

  /** @param {Record<string, Function>} handlers */
  subscribe(handlers) {
    for (const stage of STAGES) if (handlers[stage]) Object(this)[stage].subscribe(handlers[stage]);
  }

  /** @param {Record<string, Function>} handlers */
  unsubscribe(handlers) {
    const given = STAGES.filter((stage) => handlers[stage]);
    return given.map((stage) => Object(this)[stage].unsubscribe(handlers[stage])).every(Boolean);
  }

  /** @param {Function} work @param {any} [context] @param {unknown} [self] @param {unknown[]} args */
  traceSync(work, context = {}, self, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(work, self, args);
    return trace(this, context, () => (context.result = Reflect.apply(work, self, args)));
  }

  /** @param {Function} work @param {any} [context] @param {unknown} [self] @param {unknown[]} args */
  tracePromise(work, context = {}, self, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(work, self, args);
    const settled = () => {
      Object(this).asyncStart.publish(context);
      Object(this).asyncEnd.publish(context);
    };
    return trace(this, context, () =>
      Promise.resolve(Reflect.apply(work, self, args)).then(
        (result) => {
          context.result = result;
          settled();
          return result;
        },
        (error) => {
          publishError(this, context, error);
          settled();
          throw error;
        },
      ),
    );
  }

  /**
   * @param {Function} work @param {number} [position] That of the callback among `args`.
   * @param {any} [context] @param {unknown} [self] @param {any[]} args
   */
  traceCallback(work, position = -1, context = {}, self, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(work, self, args);
    const callback = args.at(position);
    expectFunction(callback, "callback");
    const tracing = Object(this);
    /** @this {unknown} @param {unknown[]} outcome */
    function traced(...outcome) {
      if (outcome[0]) publishError(tracing, context, outcome[0]);
      else context.result = outcome[1];
      return tracing.asyncStart.runStores(context, () => {
        try {
          return Reflect.apply(callback, this, outcome);
        } finally {
          tracing.asyncEnd.publish(context);
        }
      });
    }
    return trace(this, context, () => Reflect.apply(work, self, args.with(position, traced)));
  }
}

export const diagnosticsChannel = {
  Channel,
  channel,
  /** @param {string | symbol} name */
  hasSubscribers: (name) => channels.get(name)?.hasSubscribers ?? false,
  /** @param {string | symbol} name @param {Function} subscriber */
  subscribe: (name, subscriber) => channel(name).subscribe(subscriber),
  /** @param {unknown} source */
  tracingChannel: (source) => new TracingChannel(source),
  /** @param {string | symbol} name @param {Function} subscriber */
  unsubscribe: (name, subscriber) => channel(name).unsubscribe(subscriber),
};
