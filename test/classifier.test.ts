import { execFileSync } from "node:child_process";
import { utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parse } from "unbash";
import { describe, expect, test } from "vitest";
import { classify, MAX_COMMAND_LENGTH, RULES } from "../src/main/scheduler/classifier/classify.js";
import { flagsOf } from "../src/main/scheduler/classifier/rule.js";
import { toArgument } from "../src/main/scheduler/classifier/words.js";
import { talaria } from "./support/cli.js";
import { commitAll, runInSandbox, sandboxWorks } from "./support/sandbox.js";
import { scratch, testEngine } from "./support/scratch.js";

const admitted = (command: string) => classify(command).readOnly;
const seeded = { seed: 3, numRuns: 2000 };

const READERS = [
  "find . -name '*.ts'",
  "grep 'a|b' f 2>/dev/null",
  "nl -ba a | sed -n '1,20p'",
  "cat a 2>&1 | head -5; echo ---\nwc -l <a",
  "ls missing &>/dev/null || { echo none >&2; }",
  "(git status && git diff) | cat",
  "! grep -q x a # not there",
  "/bin/cat a \\\n  b",
  String.raw`grep "end$" a | grep "x$\|\$y" | cut -d$'\t' -f1`,
  "cat 'файл 名.txt'",
];

const WRITERS = [
  ...["uniq a b", "file -C -m m", "git branch x", "git diff --output=f"],
  ...["sort -ro f a", "sort --out=f a", "sort {-o,f} a", "sort $F a"],
  ...["find . -delete", "find . -fprint f", "find . -exec"],
  ...["cat a >f", "cat a >>f", "cat a >|f", "cat a &>f", "cat a >&f", "cat <>f", ">f", "cat a 2>f", "(cat a) >f"],
  ...["cat a >/dev/null/../f", "cat a >$F", "cat a >&3", "cat a 9>/dev/null", "cat {v}<a", "cat </dev/tcp/h/1"],
  ...[
    "cat $(touch f)",
    "cat `touch f`",
    'echo "$(touch f)"',
    "cat <(touch f)",
    "echo >(touch f)",
    "echo $[A=1]",
    "echo ${A:=1}",
  ],
  ...["cat <<E\n$(touch f)\nE", "cat <<<$(touch f)", "echo {a,$(touch f)}", "echo [$(touch f)]", "echo $\\\n(touch f)"],
  ...['echo "$\\\n(touch f)"', "echo ${A@P}", "echo ${A[$(touch f)]}", "echo @(a|$(touch f))", "ls ~-"],
  ...[
    "env rm a",
    "xargs rm",
    "sudo cat a",
    "timeout 1 rm a",
    "nice rm a",
    "bash -c 'rm a'",
    "eval ls",
    "exec ls",
    ". a",
  ],
  ...["A=1", "PAGER=rm git log", "export A=1", "cd src", "cd src && ls", "ls() { rm a; }; ls", "alias ls=rm"],
  ...["./cat a", "src/../cat a", "$CAT a", "c?t a", "constructor", "'git status'", "git 'stash list'"],
  ...[
    "ls &",
    "ls; rm a",
    "ls && rm a",
    "ls | tee f",
    "ls\nrm a",
    "ls #\\\nrm a",
    "coproc ls",
    "for A in 1; do ls; done",
  ],
  ...[
    "",
    " ",
    "# nothing",
    "cat 'a",
    'cat "a',
    "ls |",
    "ls &&",
    "(ls",
    "ls )",
    "echo (}a",
    "ls\r\n",
    "ls\0",
    "\ufeffls",
  ],
];

describe.each([...RULES])("the rule for %s", (_, { admits, refuses }) => {
  test("admits and refuses its examples", () => {
    expect(Math.min(admits.length, refuses.length)).toBeGreaterThan(0);
    expect(admits.filter((command) => !admitted(command)).map(classify)).toEqual([]);
    expect(refuses.filter(admitted)).toEqual([]);
  });
});

test.each(READERS)("admits %j", (command) => {
  expect(classify(command)).toMatchObject({ readOnly: true });
});

test.each(WRITERS)("refuses %j", (command) => {
  expect(classify(command)).toEqual({ readOnly: false, reason: expect.stringMatching(/\w/) });
});

test("names the part at fault", () => {
  expect(classify("ls | sort -ro f").reason).toBe("sort: -o is not a flag that is known to read");
  expect(classify("cat 'a").reason).toContain("does not parse");
});

test("refuses what is too long or too deep", () => {
  expect(classify(`echo ${"a".repeat(MAX_COMMAND_LENGTH)}`).reason).toContain("characters long");
  expect(admitted(`${"( ".repeat(5000)}ls${" )".repeat(5000)}`)).toBe(false);
  expect(admitted(`sed -n '/${"[[:a:]".repeat(5000)}' a`)).toBe(false);
});

test("the library and the command line give the verdict", async () => {
  const engine = await testEngine();
  expect(await engine.classify("git status")).toEqual({ readOnly: true, reason: "every part only reads: git" });
  await expect(engine.classify(7 as never)).rejects.toMatchObject({ code: "invalid_argument" });
  expect(talaria(scratch(), ["classify", "rm a"]).stdout).toBe("runs alone: rm is not known to only read\n");
  expect(talaria(scratch(), ["classify", "--json", "ls -l"]).json().readOnly).toBe(true);
});

// Program, switches that may be bundled before the flag, the flag's short and long names, and other arguments.
const WRITING_FLAGS = [
  ["sort", "rnu", "o", "output", "a"],
  ["sort", "rnu", "", "compress-program", "a"],
  ["sed -n p", "nEs", "i", "in-place", "a"],
  ["file", "bL", "C", "compile", "a"],
  ["tree", "ad", "o", "", "src"],
  ["date", "uR", "s", "set", ""],
  ["rg", "nis", "z", "pre", "x"],
  ["git diff", "pw", "", "output", "HEAD"],
  ["git log", "pw", "", "output", "HEAD"],
  ["git grep", "ni", "O", "open-files-in-pager", "x"],
  ["git branch", "av", "D", "delete", ""],
  ["git tag", "l", "d", "delete", ""],
] as const;

const disguises: ((word: string) => string)[] = [
  (word) => word,
  (word) => `'${word}'`,
  (word) => `"${word}"`,
  (word) => `""${word}`,
  (word) => word.replace(/./g, "\\$&"),
  (word) => `${word[0]}''${word.slice(1)}`,
  (word) => `${word[0]}\\\n${word.slice(1)}`,
  (word) => `$'\\x2d${word.slice(1)}'`,
  (word) => `$"${word}"`,
  (word) => `{${word},}`,
  (word) => `-{${word.slice(1)},}`,
  (word) => `{,}${word}`,
  (word) => `?${word.slice(1)}`,
  (word) => `[-]${word.slice(1)}`,
  (word) => `${word.slice(0, -1)}*`,
  (word) => `\${NONE}${word}`,
  (word) => `a$IFS${word}`,
  (word) => `$(echo ${word})`,
];

test("no spelling of a flag that writes is admitted", () => {
  const spelling = fc.constantFrom(...WRITING_FLAGS).chain(([program, switches, short, long, operand]) => {
    const bundled = fc.subarray([...switches]).map((some) => `-${some.join("")}${short}`);
    const abbreviated = fc.nat(long.length).map((length) => `--${long.slice(0, Math.max(3, length))}`);
    const flag = fc.oneof(...(short ? [bundled] : []), ...(long ? [abbreviated] : []));
    return fc
      .tuple(
        flag,
        fc.constantFrom("", "f", "=f"),
        fc.constantFrom(...disguises),
        fc.constantFrom("", " f"),
        fc.boolean(),
      )
      .map(([name, attached, disguise, next, last]) => {
        const words = disguise(name + attached) + next;
        return last ? `${program} ${operand} ${words}` : `${program} ${words} ${operand}`;
      });
  });
  fc.assert(
    fc.property(spelling, (command) => !admitted(command)),
    { ...seeded, numRuns: 10_000 },
  );
});

test("bash reads an admitted word as the classifier does", () => {
  const piece = fc.constantFrom(..."ab-o=,.'\"\\${}[]*?!#()` \n;&|<>", "\\\n", "$'", "..", "é");
  const words = fc
    .sample(fc.string({ unit: piece, minLength: 1, maxLength: 7 }), { ...seeded, numRuns: 40_000 })
    .flatMap((source) => {
      const line = `echo ${source} end`;
      const [statement, more] = admitted(line) ? parse(line).commands : [];
      const args = !more && statement?.command.type === "Command" ? statement.command.args.map(toArgument) : [];
      const plain = args.at(-1)?.text === "end" && args.every((argument) => !argument?.expands) && !/[<>]/.test(source);
      return plain ? [{ source, texts: args.map((argument) => argument?.text) }] : [];
    });
  expect(words.length).toBeGreaterThan(3000);
  const input = words.map(({ source }) => `printf '%s\\1' ${source} end\nprintf '\\0'\n`).join("");
  const seen = execFileSync("bash", [], { input, cwd: scratch({ a: "", "-o": "" }), encoding: "utf8" }).split("\0");
  expect(words.filter(({ texts }, at) => seen[at] !== `${texts.join("\x01")}\x01`)).toEqual([]);
});

test("bash runs nothing in an admitted line that the classifier did not see", () => {
  const piece = fc.constantFrom(..."'\"\\${}()`#!;&|\n ", " ", "echo ", "echo ", "\\\n", "$(", "${", "unseen");
  const lines = fc
    .sample(fc.string({ unit: piece, maxLength: 8 }), { ...seeded, numRuns: 20_000 })
    .flatMap((middle) => [`echo ${middle}unseen`, `${middle}echo;${middle} unseen`].filter(admitted));
  expect(lines.length).toBeGreaterThan(1000);
  const script = `command_not_found_handle() { printf '%q\\n' "$line" >&3; }
    exec 3>&1 >/dev/null 2>&1; while IFS= read -rd '' line; do eval "$line" </dev/null; done; echo done >&3`;
  const input = lines.map((line) => `${line}\0`).join("");
  expect(execFileSync("bash", ["-c", script], { input, cwd: scratch(), encoding: "utf8" })).toBe("done\n");
});

describe.skipIf(!sandboxWorks && !process.env.CI)("in a sandbox, which needs bubblewrap", () => {
  function repository() {
    const tree = scratch({
      a: "b\na\n",
      b: "a\n",
      f: "x\n",
      "a.json": "{}",
      "src/a.ts": "needle\n",
      "-of": "",
      "-i": "",
    });
    commitAll(tree);
    commitAll(tree);
    writeFileSync(join(tree, "b"), "changed\n");
    // A file that was only touched makes git want to rewrite the index.
    utimesSync(join(tree, "a"), 1, 1);
    return tree;
  }

  test("admitted commands leave a tree as it was", { timeout: 240_000 }, () => {
    const generated = [...RULES].flatMap(([name, rule]) => {
      const word = fc.oneof(
        { weight: 2, arbitrary: fc.constantFrom("--", ...flagsOf(rule).keys()) },
        fc.constantFrom("a", "b", "new", "1", "p", "HEAD", "src/*", "*"),
      );
      const commands = fc.array(word, { maxLength: 4 }).map((words) => [name, ...words].join(" "));
      return fc.sample(commands, { ...seeded, numRuns: rule.harmless ? 3 : 25 });
    });
    const examples = [...RULES.values()].flatMap(({ admits }) => admits);
    const commands = [...new Set([...READERS, ...examples, ...generated])].filter(admitted);
    const report = runInSandbox(repository(), commands, 5000);
    expect(report).toMatchObject({ treeChanged: false, triedToWrite: [] });
    expect(report.succeeded).toBeGreaterThan(300);
  });

  test.each(["sort -ro f a", "command git status", "command git diff"])("%s changes the tree's hash", (command) => {
    expect(runInSandbox(repository(), [command], 20_000).treeChanged).toBe(true);
  });

  test("a write outside the tree is seen", () => {
    expect(runInSandbox(repository(), ["touch /f"], 20_000).triedToWrite).toEqual(["touch /f"]);
  });
});
