import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { systemCode } from "../../../common/errors.js";

const GRACE_MS = 1000;
const CHECK_MS = 20;
const PS_ARGUMENTS = ["-A", ...["pid=", "state=", "ppid=", "pgid="].flatMap((column) => ["-o", column])];

interface Process {
  pid: number;
  parent: number;
  group: number;
}

/** A negative `target` is a group. One that has gone, or has become another user's, is no fault. */
export function signal(target: number, name: NodeJS.Signals): void {
  try {
    process.kill(target, name);
  } catch (error) {
    if (systemCode(error) !== "ESRCH" && systemCode(error) !== "EPERM") throw error;
  }
}

function rowFromProc(pid: string): string {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    return pid + stat.slice(stat.lastIndexOf(")") + 1);
  } catch {
    // It ended after the folder was listed.
    return "";
  }
}

async function liveProcesses(): Promise<Process[]> {
  const rows =
    process.platform === "linux"
      ? readdirSync("/proc")
          .filter((name) => /^\d+$/.test(name))
          .map(rowFromProc)
      : (await promisify(execFile)("ps", PS_ARGUMENTS)).stdout.split("\n");
  return rows.flatMap((row) => {
    const [pid, state, parent, group] = row.trim().split(/\s+/, 4);
    return state && !state.startsWith("Z") ? [{ pid: Number(pid), parent: Number(parent), group: Number(group) }] : [];
  });
}

/** Adds the groups that members of `groups` have started, as `timeout` and `setsid` do, and drops the empty ones. */
async function withOffspring(groups: Set<number>): Promise<Set<number>> {
  const all = await liveProcesses();
  const found = new Set(all.filter(({ group }) => groups.has(group)).map(({ group }) => group));
  const groupOf = new Map(all.map(({ pid, group }) => [pid, group]));
  for (const known of found) {
    for (const { parent, group } of all) if (groupOf.get(parent) === known) found.add(group);
  }
  return found;
}

/** Asks a process group and its offspring to end, and kills what is left after a second. */
export async function killTree(leader: number): Promise<void> {
  let groups = new Set([leader]);
  const look = async (): Promise<void> => {
    groups = await withOffspring(groups).catch(() => groups);
  };
  await look();
  for (const name of ["SIGTERM", "SIGKILL"] as const) {
    for (const group of groups) {
      signal(-group, name);
      signal(-group, "SIGCONT");
    }
    for (const giveUpAt = performance.now() + GRACE_MS; groups.size > 0 && performance.now() < giveUpAt; ) {
      await sleep(CHECK_MS);
      await look();
    }
  }
}
