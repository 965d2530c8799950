import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { parse } from "unbash";
import { classify, RULES } from "../src/main/scheduler/classifier/classify.js";
import { commitAll, runInSandbox, sandboxWorks } from "../test/support/sandbox.js";
import { compare, printMachine, printTable } from "./support/compare.js";

type Row = { command: string; count: number };

// Many one-liners search the whole file system, and a writer among them would have begun by then.
const COMMAND_TIMEOUT_MS = 250;
const { values } = parseArgs({ options: { data: { type: "string" }, "no-sandbox": { type: "boolean" } } });

function dataSets(): [string, Row[]][] {
  if (!values.data) {
    const examples = [...RULES.values()].flatMap(({ admits, refuses }) => [...admits, ...refuses]);
    return [["the rules' own examples", examples.map((command) => ({ command, count: 1 }))]];
  }
  const folder = join(values.data, "shell");
  const files = readdirSync(folder).filter((file) => file.endsWith(".jsonl"));
  return files.map((file) => {
    const lines = readFileSync(join(folder, file), "utf8").trim().split("\n");
    return [basename(file, ".jsonl"), lines.map((line) => JSON.parse(line))];
  });
}

/** A repository that holds the files which the commands name, so that they have something to work on. */
function treeFor(commands: string[]): string {
  const tree = mkdtempSync(join(tmpdir(), "talaria-bench-"));
  const named = commands.flatMap(
    (command) => command.match(/(?<=\s(\.\/|\/testbed\/)?)\w[\w/-]*\.\w{1,4}(?=\s|$)/g) ?? [],
  );
  const text = Array.from({ length: 50 }, (_, line) => `def line_${50 - line}(self): pass\n`).join("");
  for (const name of new Set(["a", "file", ...named])) {
    if (existsSync(join(tree, name)) || /^(a|file)\//.test(name)) continue;
    mkdirSync(dirname(join(tree, name)), { recursive: true });
    writeFileSync(join(tree, name), text);
  }
  commitAll(tree);
  writeFileSync(join(tree, "a"), "changed\n");
  writeFileSync(join(tree, "file"), text);
  return tree;
}

printMachine();
const sets = dataSets();
const total = (rows: Row[]) => rows.reduce((sum, { count }) => sum + count, 0);
const admitted = (rows: Row[]) => rows.filter(({ command }) => classify(command).readOnly);

const coverage = [];
for (const [name, rows] of sets) {
  const over = (judge: (command: string) => unknown) => () => {
    for (const { command } of rows) judge(command);
  };
  const timed = await compare({ classify: over(classify), parse: over(parse) }, { rounds: 9 });
  const each = (totalMs: number) => ((totalMs * 1000) / rows.length).toFixed(1);
  coverage.push({
    "Data set": name,
    Calls: total(rows),
    Admitted: `${((100 * total(admitted(rows))) / total(rows)).toFixed(1)}%`,
    "us each": each(timed.classify.medianMs),
    "Parsing alone": each(timed.parse.medianMs),
  });
}
printTable("Coverage and speed", coverage);

if (!sandboxWorks) console.log("\nBubblewrap does not work here, so no command was run.");
else if (!values["no-sandbox"]) {
  const runs = sets.map(([name, rows]) => {
    const commands = admitted(rows).map(({ command }) => command);
    const tree = treeFor(commands);
    const { succeeded, timedOut, triedToWrite, treeChanged } = runInSandbox(tree, commands, COMMAND_TIMEOUT_MS);
    rmSync(tree, { recursive: true });
    for (const command of triedToWrite) console.error(`Tried to write: ${command}`);
    if (treeChanged || triedToWrite.length > 0) process.exitCode = 1;
    return {
      "Data set": name,
      "Commands run": commands.length,
      "Exit status 0": succeeded,
      [`Stopped at ${COMMAND_TIMEOUT_MS} ms`]: timedOut,
      "Writes refused by the root": triedToWrite.length,
      "Tree's hash": treeChanged ? "changed" : "unchanged",
    };
  });
  printTable("Admitted commands in the sandbox", runs);
}
