// `v8`.

import { unavailableFunctions } from "../errors/codes.js";
import { NOT_V8 } from "../modules/absent.js";

export const v8 = {
  ...unavailableFunctions(
    "v8",
    `DefaultDeserializer DefaultSerializer Deserializer GCProfiler Serializer cachedDataVersionTag
    deserialize getHeapCodeStatistics getHeapSnapshot getHeapSpaceStatistics getHeapStatistics
    queryObjects serialize setFlagsFromString setHeapSnapshotNearHeapLimit stopCoverage takeCoverage
    writeHeapSnapshot`,
    NOT_V8,
  ),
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
