import { execFileSync } from "node:child_process";

export interface Listed {
  pid: number;
  parent: number;
  command: string;
}

/** Every process but the zombies. */
export function processes(): Listed[] {
  const rows = execFileSync("ps", ["-Aww", "-o", "pid=,ppid=,state=,args="], { encoding: "utf8", maxBuffer: 2 ** 28 });
  return [...rows.matchAll(/^ *(\d+) +(\d+) +[^Z ]\S* +(.*)$/gm)].map(([, pid, parent, command = ""]) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
}

export function isRunning(pid: number): boolean {
  return processes().some((listed) => listed.pid === pid);
}

export function descendants(pid: number, all = processes()): Listed[] {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendants(child.pid, all)]);
}
