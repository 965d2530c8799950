import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { createEngine } from "../src/main/index.js";
import { compare, ms, printMachine, printTable, type Timing, times } from "./support/compare.js";
import { type BenchHermes, startHermes } from "./support/hermes.js";

const SLEEP_MS = 600;
const CASES = [
  { name: "`echo hi`", command: "echo hi", rounds: 300 },
  { name: "`ls /`", command: "ls /", rounds: 100 },
  { name: "a 10 KB heredoc", command: `wc -c <<'E'\n${"a line of the text\n".repeat(540)}E`, rounds: 50 },
  { name: "100 MB of output", command: "yes | head -c 100000000", rounds: 3 },
  { name: "`sleep 0.6`", command: `sleep ${SLEEP_MS / 1000}`, rounds: 5 },
];

function row(name: string, peerName: string, peer: Timing, talaria: Timing) {
  const figures = ({ coldMs, medianMs, p99Ms }: Timing) => [coldMs, medianMs, p99Ms].map(ms).join(" / ");
  return {
    Command: name,
    [peerName]: figures(peer),
    Talaria: figures(talaria),
    Ratio: times(peer.medianMs / talaria.medianMs),
  };
}

async function throughLibrary(home: string): Promise<void> {
  const engine = await createEngine({ home });
  // The pool's workers start meanwhile, and would take the cores.
  await sleep(1000);
  const rows = [];
  for (const { name, command, rounds } of CASES) {
    const fresh = () => promisify(execFile)("bash", ["--norc", "-c", command], { maxBuffer: 2 ** 28 });
    const talaria = () => engine.shell({ session: "bench", command });
    const timings = await compare({ fresh, talaria }, { rounds, warmupRounds: 1 });
    rows.push(row(name, "Fresh `bash -c`", timings.fresh, timings.talaria));
  }
  const burst = async (call: () => Promise<unknown>) => {
    const started = performance.now();
    for (let count = 0; count < 50; count++) await call();
    return (performance.now() - started) / 50;
  };
  const { fresh, talaria } = await compare(
    {
      fresh: () => burst(() => promisify(execFile)("bash", ["--norc", "-c", "echo hi"])),
      talaria: () => burst(() => engine.shell({ session: "bench", command: "echo hi" })),
    },
    { rounds: 10 },
  );
  rows.push(row("`echo hi`, 50 in a row, each", "Fresh `bash -c`", fresh, talaria));
  await engine.close();
  printTable("Through the library (ms: cold / median / p99)", rows);
}

async function throughHermes(): Promise<void> {
  const [plain, plugged] = await Promise.all([startHermes({ plugin: false }), startHermes({ plugin: true })]);
  const rows = [];
  for (const { name, command, rounds } of CASES) {
    const call = (hermes: BenchHermes) => async () => {
      const answer = await hermes.tool("terminal", { command });
      if (JSON.parse(answer.text).exit_code !== 0) throw new Error(answer.text);
      return answer.ms;
    };
    const { stock, talaria } = await compare(
      { stock: call(plain), talaria: call(plugged) },
      { rounds, warmupRounds: 1 },
    );
    rows.push(row(name, "Stock", stock, talaria));
  }
  await Promise.all([plain.close(), plugged.close()]);
  printTable("Through Hermes (ms: cold / median / p99)", rows);
}

printMachine();
const home = mkdtempSync(join(tmpdir(), "talaria-bench-"));
try {
  await throughLibrary(home);
  await throughHermes();
} finally {
  rmSync(home, { recursive: true, force: true });
}
