import { spawnSync } from "node:child_process";
import { builtFile } from "../../src/common/package.js";

/** Runs the built `talaria` command on a scratch Hermes home. */
export function talaria(hermesHome: string, args: string[], env: Record<string, string> = {}, input?: string) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [builtFile("main/hosts/cli/main.js"), ...args], {
    env: { ...process.env, HERMES_HOME: hermesHome, ...env },
    encoding: "utf8",
    input,
  });
  return { status, stdout, stderr, json: () => JSON.parse(stdout) };
}
