// `v8`.

import { unavailableFunctions } from "../errors/codes.js";
import { NOT_V8 } from "../modules/absent.js";
import { lazyFunctions } from "../modules/lazy.js";
import { os } from "./os.js";
import { process } from "./process.js";

const UNCOUNTED = `total_heap_size_executable malloced_memory peak_malloced_memory does_zap_garbage
  number_of_detached_contexts total_global_handles_size used_global_handles_size external_memory`;

function getHeapStatistics() {
  const { heapTotal, heapUsed } = process.memoryUsage();
  return {
    total_heap_size: heapTotal,
    total_physical_size: heapTotal,
    total_available_size: os.totalmem() - heapUsed,
    used_heap_size: heapUsed,
    heap_size_limit: os.totalmem(),
    number_of_native_contexts: 1,
    ...Object.fromEntries(UNCOUNTED.split(/\s+/).map((name) => [name, 0])),
  };
}

export const v8 = {
  ...unavailableFunctions(
    "v8",
    "DefaultDeserializer DefaultSerializer Deserializer Serializer",
    `${NOT_V8}. Use v8.serialize and v8.deserialize`,
  ),
  ...unavailableFunctions(
    "v8",
    `GCProfiler cachedDataVersionTag getHeapCodeStatistics getHeapSnapshot getHeapSpaceStatistics
    queryObjects setFlagsFromString setHeapSnapshotNearHeapLimit writeHeapSnapshot`,
    NOT_V8,
  ),
  ...lazyFunctions("node/v8_values.js", "deserialize serialize"),
  getHeapStatistics,
  // As in Node while no coverage is being collected.
  stopCoverage() {},
  takeCoverage() {},
  promiseHooks: unavailableFunctions(
    "v8.promiseHooks",
    "createHook onAfter onBefore onInit onSettled",
    NOT_V8,
  ),
  startupSnapshot: {
    ...unavailableFunctions(
      "v8.startupSnapshot",
      "addDeserializeCallback addSerializeCallback setDeserializeMainFunction",
      NOT_V8,
    ),
    isBuildingSnapshot: () => false,
  },
};
