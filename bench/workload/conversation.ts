import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { packageRoot } from "../../src/common/package.js";

export type Kind = "read" | "search" | "command" | "write" | "program";

export interface Step {
  tool: string;
  args: object;
  /** Text that a right result holds. */
  expect: string;
}

/** The calls of one model reply. */
export interface Round {
  kind: Kind;
  steps: Step[];
}

export interface Conversation {
  turns: { prompt: string; rounds: Round[] }[];
  /** The files that it patches, with their text before. */
  originals: Map<string, string>;
}

export const NEW_FILES = "scratch";
const MIX: Record<Kind, number> = { read: 25, search: 16, command: 6, write: 29, program: 24 };
const BATCHED: Kind[] = ["read", "search", "command"];
// Hermes takes a command with one of these words for the start of a server, and refuses it.
const SERVER_NAMES = /\b(nodemon|uvicorn|gunicorn)\b/i;
// Each names a function of its own conversation, since a prompt that was seen before needs no encoding.
const PROMPTS = [
  "NAME drops the last item of a nested list. Find out why, and fix it.",
  "Good. Now add a regression test, and check NAME for the same mistake.",
  "Rename NAME to something clearer, and update its users.",
  "Run the tests of NAME once more and tidy up.",
];

function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

interface Source {
  path: string;
  text: string;
  /** A one-line function head that occurs once in the file. */
  head: string;
  name: string;
  line: number;
}

/** 100 calls in the mix of real coding agents. `treeShare` of the searches cover the whole tree, the rest one file. */
export function conversation(tree: string, seed: number, treeShare: number): Conversation {
  const random = seeded(seed);
  const pick = <Item>(items: readonly Item[]) => items[Math.floor(random() * items.length)] as Item;
  const paths = readdirSync(tree, { recursive: true, encoding: "utf8" })
    .filter((path) => /^part-[\w/-]+\.py$/.test(path))
    .sort();
  const used = new Set<string>();
  const originals = new Map<string, string>();

  function source(): Source {
    for (;;) {
      const path = pick(paths);
      const text = readFileSync(join(tree, path), "utf8");
      const heads = [...text.matchAll(/^ *def ([a-z]\w{9,})\([^\n"\\]*:$/gm)].filter(
        ([head]) => text.split(head).length === 2,
      );
      if (used.has(path) || heads.length === 0 || text.includes("\r") || SERVER_NAMES.test(path)) continue;
      used.add(path);
      const found = pick(heads);
      return {
        path,
        text,
        head: found[0],
        name: found[1] as string,
        line: text.slice(0, found.index).split("\n").length,
      };
    }
  }

  const counts = { search: 0, write: 0 };
  const python = join(packageRoot, ".venv/bin/python");
  const makers: Record<Kind, (file: Source) => Step> = {
    read: ({ path, name, line }) => ({
      tool: "read_file",
      args: { path, offset: Math.max(1, line - 20), limit: pick([60, 100, 100, 200, 500]) },
      expect: name,
    }),
    search({ path, name }) {
      const number = ++counts.search;
      const pattern = pick([`def ${name}`, name, `${name}\\(`, `def ${name}|class ${name}`]);
      if (Math.floor(number * treeShare) === Math.floor((number - 1) * treeShare)) {
        return { tool: "search_files", args: { pattern, path, context: pick([0, 3]) }, expect: name };
      }
      if (random() < 0.15)
        return { tool: "search_files", args: { pattern: basename(path), target: "files" }, expect: basename(path) };
      return { tool: "search_files", args: { pattern, ...pick([{}, {}, { file_glob: "*.py" }]) }, expect: name };
    },
    command({ path, name, line }) {
      const [command, expect] = pick([
        [`ls -la ${dirname(path)}`, basename(path)],
        [`wc -l ${path}`, path],
        [`nl -ba ${path} | sed -n '${line},${line + 30}p'`, name],
      ]) as [string, string];
      return { tool: "terminal", args: { command }, expect };
    },
    write({ path, text, head, name }) {
      if (++counts.write % 3 === 0) {
        const cases = Array.from({ length: 12 }, (_, n) => `def test_${name}_${n}():\n    assert len(str(${n})) > 0\n`);
        return {
          tool: "write_file",
          args: { path: `${NEW_FILES}/test_${counts.write}.py`, content: cases.join("\n\n") },
          expect: "bytes_written",
        };
      }
      originals.set(path, text);
      return { tool: "patch", args: { path, old_string: head, new_string: `${head}  # checked` }, expect: "# checked" };
    },
    program({ path }) {
      const program = pick([`${python} -m tokenize ${path} | tail -20`, `${python} -m ast ${path} | head -40`]);
      // The shell times the program in the same run, so that its own time can be taken off.
      return {
        tool: "terminal",
        args: { command: `t=$EPOCHREALTIME; ${program}; echo "ran $t $EPOCHREALTIME"` },
        expect: "ran ",
      };
    },
  };

  const rounds: { round: Round; order: number }[] = [];
  for (const [kind, total] of Object.entries(MIX) as [Kind, number][]) {
    for (let left = total; left > 0; ) {
      const size = Math.min(left, BATCHED.includes(kind) ? pick([1, 1, 1, 2, 3, 4]) : 1);
      rounds.push({
        round: { kind, steps: Array.from({ length: size }, () => makers[kind](source())) },
        order: random(),
      });
      left -= size;
    }
  }
  const shuffled = rounds.sort((a, b) => a.order - b.order).map(({ round }) => round);
  const size = Math.ceil(shuffled.length / PROMPTS.length);
  return {
    turns: PROMPTS.map((prompt, n) => ({
      prompt: prompt.replace("NAME", source().name),
      rounds: shuffled.slice(n * size, (n + 1) * size),
    })),
    originals,
  };
}
