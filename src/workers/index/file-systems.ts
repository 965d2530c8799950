import { statfsSync } from "node:fs";
import { TalariaError } from "../../common/errors.js";

// Linux's magic numbers, from statfs(2).
const LOCAL = {
  ext4: 0xef53,
  xfs: 0x58465342,
  btrfs: 0x9123683e,
  zfs: 0x2fc12fc1,
  f2fs: 0xf2f52010,
  overlay: 0x794c7630,
};
// On these a file's content can change while its times do not: through mmap, by the kernel, or for want of a ctime.
const TIMES_PROVE_NOTHING = {
  tmpfs: 0x01021994,
  ramfs: 0x858458f6,
  proc: 0x9fa0,
  sysfs: 0x62656572,
  cgroup: 0x63677270,
  FAT: 0x4d44,
  exFAT: 0x2011bab0,
};

/** Whether a watcher hears of every ordinary write under `path`. Throws if stamps cannot be relied on there. */
export function checkFileSystem(path: string): boolean {
  if (process.platform !== "linux") return false;
  const type = statfsSync(path).type >>> 0;
  const [name] = Object.entries(TIMES_PROVE_NOTHING).find(([, magic]) => magic === type) ?? [];
  if (name) throw new TalariaError("declined", `On ${name}, file times do not show every write`);
  return Object.values(LOCAL).includes(type);
}
