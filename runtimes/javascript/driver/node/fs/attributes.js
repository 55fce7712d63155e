// The operations on what is known of a file: its size, permissions, times and owner.

import { expectInteger } from "../../errors/codes.js";
import { host } from "../../host.js";
import { checkedFd, secondsOf, smallModeOf } from "./arguments.js";
import { attempt, linkStatOf, onName, openStatOf, refusal, statOf } from "./descriptors.js";
import { modeOf } from "./modes.js";
import { nameOf } from "./names.js";
import { StatFs, statsOf } from "./stats.js";

/** @typedef {import("./files.js").Operation} Operation */

/** As an owner, either means that it is to stay as it is. */
const UNCHANGED = [-1, 2 ** 32 - 1];

/**
 * Checks a descriptor, for a call such as `fchmod`, or else a path.
 * @param {string} syscall @param {unknown} given
 * @returns {{ names: string[], run: <T>(action: (file: any) => T) => T }}
 */
function targetOf(syscall, given) {
  if (syscall.startsWith("f")) {
    const fd = checkedFd(given);
    return { names: [], run: (action) => attempt(syscall, () => action(fd)) };
  }
  const name = nameOf(given);
  return { names: [name], run: (action) => onName(syscall, name, action) };
}

/** @param {string} syscall @param {(file: any) => any} look @returns {Operation} */
const describing = (syscall, look) => (given, options) => {
  const { run } = targetOf(syscall, given);
  return () => statsOf(run(look), options);
};

/** @param {string} syscall @param {(file: any, mode: number) => void} set @returns {Operation} */
const settingMode = (syscall, set) => (given, mode) => {
  const [{ run }, bits] = [targetOf(syscall, given), modeOf(mode)];
  return () => run((file) => set(file, bits & 0o7777));
};

/**
 * @param {string} syscall @param {(file: any, accessed: number, modified: number) => void} set
 * @returns {Operation}
 */
const settingTimes = (syscall, set) => (given, atime, mtime) => {
  const { names, run } = targetOf(syscall, given);
  const [accessed, modified] = [secondsOf(atime, "atime"), secondsOf(mtime, "mtime")];
  return () => {
    if (accessed < 0 || modified < 0)
      throw refusal("a time before 1970 cannot be set here", "EINVAL", syscall, ...names);
    run((file) => set(file, accessed * 1000, modified * 1000));
  };
};

/** @param {string} syscall @param {(file: any) => unknown} look @returns {Operation} */
const settingOwner = (syscall, look) => (given, uid, gid) => {
  const { names, run } = targetOf(syscall, given);
  const ids = [
    expectInteger(uid, "uid", -1, 2 ** 32 - 1),
    expectInteger(gid, "gid", -1, 2 ** 32 - 1),
  ];
  return () => {
    run(look);
    if (ids.some((id) => id !== 0 && !UNCHANGED.includes(id)))
      throw refusal("every file of this sandbox belongs to user 0", "EPERM", syscall, ...names);
  };
};

/** @type {Record<string, Operation>} */
export const attributeOperations = {
  stat: describing("stat", statOf),
  lstat: describing("lstat", linkStatOf),
  fstat: describing("fstat", openStatOf),
  chmod: settingMode("chmod", host.chmod),
  fchmod: settingMode("fchmod", host.fchmod),
  utimes: settingTimes("utime", host.utimes),
  lutimes: settingTimes("lutime", host.lutimes),
  futimes: settingTimes("futime", host.futimes),
  chown: settingOwner("chown", host.stat),
  lchown: settingOwner("lchown", host.lstat),
  fchown: settingOwner("fchown", host.fstat),

  access(given, mode) {
    const [name, wanted] = [nameOf(given), smallModeOf(mode)];
    return () => onName("access", name, (file) => host.access(file, wanted));
  },

  statfs(given, options) {
    const name = nameOf(given);
    return () => {
      try {
        return new StatFs(JSON.parse(onName("statfs", name, host.statfs)), options);
      } catch (error) {
        if (Object(error).code !== "ENOTSUP") throw error;
        throw refusal("the disk under a mounted folder is not shown", "ENOTSUP", "statfs", name);
      }
    };
  },
};
