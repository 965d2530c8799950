import { homedir } from "node:os";
import { dirname } from "node:path";
import type { Command } from "commander";
import { OWNER_SCOPE } from "../../../../common/caller.js";
import { TalariaError } from "../../../../common/errors.js";
import { withEngine } from "../action.js";

/** Clients often start a server in `/` or in the home folder, which nobody means to open whole. */
function defaultRoot(): string {
  const folder = process.cwd();
  if (folder !== homedir() && folder !== dirname(folder)) return folder;
  throw new TalariaError("invalid_argument", `Name the folders to serve: the current one is ${folder}`);
}

export function addMcpCommand(program: Command): void {
  program
    .command("mcp [folders...]")
    .description("serve read, search, batch and memory to an MCP client on stdio (default: the current folder)")
    .option("--shell", "offer the shell too, which is not confined to the folders")
    .option("--scope <scope>", "the memory scope to use", OWNER_SCOPE)
    .action(async ([first = defaultRoot(), ...others]: string[], options: { shell?: boolean; scope: string }) => {
      const [{ Roots }, { serveMcp }] = await Promise.all([
        import("../../mcp/roots.js"),
        import("../../mcp/server.js"),
      ]);
      const roots = new Roots([first, ...others]);
      process.chdir(roots.folders[0]);
      await withEngine((engine) => serveMcp(engine, { roots, shell: options.shell ?? false, scope: options.scope }));
    });
}
