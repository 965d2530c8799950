import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Runs a program in the checkout, and ends this script with its status if it fails. */
export function run(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: "inherit", ...options });
  if (error) console.error(`Could not run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/** Runs a script that is given by its path in the checkout. */
export function runNode(script, args = [], options = {}) {
  run(process.execPath, [fileURLToPath(new URL(`../${script}`, import.meta.url)), ...args], options);
}
