// The MCP server beside the reference file server, and the command line beside bare Node.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { builtFile, packageRoot } from "../src/common/package.js";
import { connectMcp } from "../test/support/mcp.js";
import { compare, ms, printMachine, printTable, type Timing, times } from "./support/compare.js";
import { realTree } from "./support/trees.js";

const tree = realTree(6000);
const cli = builtFile("main/hosts/cli/main.js");
const home = mkdtempSync(join(tmpdir(), "talaria-bench-"));
const talaria = await connectMcp([cli, "mcp", tree], { HERMES_HOME: home });
const peer = await connectMcp([
  join(packageRoot, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"),
  tree,
]);

const sources = readdirSync(tree, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".py"))
  .sort()
  .map((name) => join(tree, name));
const sized = (minBytes: number, maxBytes: number) =>
  sources.filter((path) => statSync(path).size >= minBytes && statSync(path).size < maxBytes);

function row(name: string, timings: Record<"peer" | "talaria", Timing>, target: string) {
  const cell = ({ medianMs, p99Ms }: Timing) => `${ms(medianMs)} (${ms(p99Ms)})`;
  const ratio = times(timings.peer.medianMs / timings.talaria.medianMs);
  return {
    Call: name,
    "server-filesystem": cell(timings.peer),
    Talaria: cell(timings.talaria),
    Ratio: ratio,
    Target: target,
  };
}

const rows = [];
for (const [size, files] of [
  ["4 to 16 KB", sized(4096, 16_384)],
  ["40 to 160 KB", sized(40_960, 163_840)],
] as const) {
  const at = (position: number) => files[position % files.length] as string;
  const sixteen = (round: number) => Array.from({ length: 16 }, (_, n) => at(round * 16 + n));
  const whole = (path: string) => ({ path, limit: 1_000_000 });
  assert.equal((await talaria.call("read", whole(at(0)))).texts[0], readFileSync(at(0), "utf8"));
  const read = await compare(
    {
      peer: (round) => peer.call("read_text_file", { path: at(round) }),
      talaria: (round) => talaria.call("read", whole(at(round))),
    },
    { rounds: 1000, warmupRounds: 200 },
  );
  const batch = await compare(
    {
      peer: (round) => peer.call("read_multiple_files", { paths: sixteen(round) }),
      talaria: (round) =>
        talaria.call("batch", { calls: sixteen(round).map((path) => ({ tool: "read", args: whole(path) })) }),
    },
    { rounds: 150, warmupRounds: 30 },
  );
  rows.push(row(`read a file of ${size}`, read, "2x"), row(`16 files of ${size}`, batch, "2x"));
}
const ping = await compare({ peer: () => peer.client.ping(), talaria: () => talaria.client.ping() }, { rounds: 1000 });
rows.push(row("a ping, which is the protocol alone", ping, ""));
await Promise.all([talaria.client.close(), peer.client.close()]);
rmSync(home, { recursive: true });

// A variable such as NODE_EXTRA_CA_CERTS slows every start of Node, which would flatter the ratio.
const start = await compare({
  node: () => execFileSync(process.execPath, ["-e", ""], { env: {} }),
  talaria: () => execFileSync(process.execPath, [cli, "--help"], { env: {} }),
});

printMachine();
printTable("MCP, through the official client: median (p99) in ms", rows);
printTable("Start-up: median in ms", [
  {
    "Bare Node": ms(start.node.medianMs),
    "talaria --help": ms(start.talaria.medianMs),
    Ratio: times(start.talaria.medianMs / start.node.medianMs),
    Target: "at most 2x",
  },
]);
