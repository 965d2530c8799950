import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { builtFile, packageRoot } from "../../src/common/package.js";

const TREE = "/testbed";
const SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/passwd", "/etc/group", "/etc/ld.so.cache"];

const RUNNER = `
import { readFileSync } from "node:fs";
import { createEngine } from ${JSON.stringify(builtFile("main/index.js"))};
const { commands, timeoutMs } = JSON.parse(readFileSync(0, "utf8"));
const engine = await createEngine({ home: "/run/home" });
const report = { succeeded: 0, timedOut: 0, triedToWrite: [] };
while (commands.length > 0) {
  const some = commands.splice(0, 4);
  const args = { session: "s", cwd: "${TREE}", timeoutMs };
  const results = await engine.batch(some.map((command) => ({ tool: "shell", args: { ...args, command } })));
  for (const [at, result] of results.entries()) {
    if (result.error) throw new Error(some[at] + ": " + result.error.message);
    report.succeeded += result.exitCode === 0;
    report.timedOut += result.timedOut;
    if (/: Read-only file system$/m.test(result.output)) report.triedToWrite.push(some[at]);
  }
}
await engine.close();
console.log(JSON.stringify(report));`;

export const sandboxWorks = spawnSync("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "true"]).status === 0;

export function git(folder: string, ...args: string[]): string {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  return execFileSync("git", [...identity, "-C", folder, ...args], { env, encoding: "utf8" });
}

export function commitAll(folder: string): void {
  git(folder, "init", "--quiet");
  git(folder, "add", "--all");
  git(folder, "-c", "gc.auto=0", "commit", "--quiet", "--allow-empty", "--message", "Add the files");
}

/** Covers the folders' times too, so a lock file that came and went changes it. */
export function treeHash(tree: string): string {
  const hash = createHash("sha256");
  for (const name of ["", ...readdirSync(tree, { recursive: true, encoding: "utf8" }).sort()]) {
    const entry = lstatSync(join(tree, name), { bigint: true });
    hash.update(`${name} ${entry.ino} ${entry.mode} ${entry.mtimeNs} ${entry.ctimeNs}\0`);
    if (entry.isFile()) hash.update(readFileSync(join(tree, name)));
  }
  return hash.digest("hex");
}

/**
 * Runs commands through `engine.batch` in bubblewrap, with no network and a read-only root. Only `tree` and the
 * engine's own scratch space can be written.
 */
export function runInSandbox(tree: string, commands: string[], timeoutMs: number) {
  const node = realpathSync(process.execPath);
  const own = ["dist", "package.json", "node_modules"].map((name) => join(packageRoot, name));
  // Some builds of Node, such as conda's, keep libraries beside it.
  const libraries = join(node, "../../lib");
  const readOnly = [...SYSTEM, node, libraries, ...own, realpathSync(join(packageRoot, "node_modules"))];
  const args = [
    ...["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--dev", "/dev", "--proc", "/proc"],
    ...readOnly.flatMap((path) => ["--ro-bind-try", path, path]),
    ...["--tmpfs", "/run", "--bind", tree, TREE, "--chdir", TREE, "--remount-ro", "/"],
    ...[node, "--input-type=module", "--eval", RUNNER],
  ];
  const env = { PATH: `/usr/bin:/bin:${dirname(node)}`, HOME: TREE, TMPDIR: "/run" };
  const before = treeHash(tree);
  const output = execFileSync("bwrap", args, { env, input: JSON.stringify({ commands, timeoutMs }), encoding: "utf8" });
  const report: { succeeded: number; timedOut: number; triedToWrite: string[] } = JSON.parse(output);
  return { ...report, treeChanged: treeHash(tree) !== before };
}
