import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { builtFile } from "../src/common/package.js";
import { connectMcp } from "./support/mcp.js";
import { scratch } from "./support/scratch.js";

async function serve(args: string[], env: Record<string, string> = {}) {
  const command = [builtFile("main/hosts/cli/main.js"), "mcp", ...args];
  const server = await connectMcp(command, { HERMES_HOME: scratch(), ...env });
  onTestFinished(() => server.client.close());
  return server;
}

test("reads, searches, batches and remembers, and offers no shell", async () => {
  const root = scratch({ "a.txt": "one\ntwo needle\nthree\n", "sub/b.txt": "needle\n" });
  const { client, call } = await serve([root]);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["read", "search", "batch", "remember", "recall"]);

  expect((await call("read", { path: "a.txt", limit: 2 })).texts).toEqual([
    "one\ntwo needle\n[Lines 1 to 2 of 3. Go on with offset 3.]",
  ]);
  expect((await call("search", { pattern: "needle" })).texts).toEqual([
    `${root}/a.txt:2:two needle\n${root}/sub/b.txt:1:needle`,
  ]);
  const calls = [
    { tool: "read", args: { path: "missing" } },
    { tool: "read", args: { path: "/" } },
    { tool: "search", args: { pattern: "b.*", mode: "names" } },
  ];
  expect(await call("batch", { calls })).toEqual({
    texts: [expect.stringMatching(/^not_found: /), expect.stringMatching(/^permission_denied: /), `${root}/sub/b.txt`],
    isError: false,
  });
  expect((await call("batch", { calls: [{ tool: "shell", args: { command: "true" } }] })).isError).toBe(true);
  await expect(call("shell", { command: "true" })).rejects.toThrow('There is no tool "shell"');

  await call("remember", { text: "The staging database listens on port 5433" });
  expect((await call("recall", { prompt: "Which port does the staging database use?" })).texts[0]).toContain("5433");
});

test("a page arrives as the file's text, whatever its bytes, also while earlier answers are being written", async () => {
  const root = scratch();
  const { call } = await serve([root]);
  const awkward = fc.constantFrom(...'"\\\n\r\t\b\f\x01\x1f !#[]\x7fé\u2028漢😀');
  const valid = fc
    .string({ unit: fc.oneof(awkward, fc.constant("a")), maxLength: 40 })
    .map((text) => Buffer.from(text));
  const contents = fc.tuple(fc.oneof(valid, fc.uint8Array({ min: 1 })), fc.constantFrom(1, 1, 5000));
  await fc.assert(
    fc.asyncProperty(fc.array(contents, { minLength: 1, maxLength: 6 }), async (files) => {
      const reads = files.map(async ([bytes, copies], number) => {
        const content = Buffer.concat(Array(copies).fill(Buffer.concat([Buffer.from(">"), bytes, Buffer.from("\n")])));
        writeFileSync(join(root, `${number}`), content);
        expect((await call("read", { path: `${number}`, limit: 1_000_000 })).texts).toEqual([content.toString()]);
      });
      await Promise.all(reads);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("nothing outside the roots can be reached", async () => {
  const parent = scratch({ "root/a.txt": "canary inside\n", "root-2/s.txt": "canary secret\n", rgrc: "--follow\n" });
  const [root, outside] = [join(parent, "root"), join(parent, "root-2")];
  symlinkSync(outside, join(root, "folder-link"));
  symlinkSync(join(outside, "s.txt"), join(root, "file-link"));
  symlinkSync("a.txt", join(root, "inner-link"));
  const { call } = await serve([root], { RIPGREP_CONFIG_PATH: join(parent, "rgrc") });

  for (const path of [
    "../root-2/s.txt",
    join(outside, "s.txt"),
    "file-link",
    "folder-link/s.txt",
    "folder-link/none",
  ]) {
    expect((await call("read", { path })).texts[0]).toMatch(/^permission_denied: /);
    expect((await call("search", { pattern: "canary", path })).texts[0]).toMatch(/^permission_denied: /);
  }
  for (const extra of [{}, { glob: "../**" }, { cwd: outside }]) {
    expect((await call("search", { pattern: "canary", ...extra })).texts[0]).not.toContain("secret");
  }
  expect((await call("read", { path: "inner-link" })).texts).toEqual(["canary inside\n"]);
});

test("with --shell, a batch keeps its order and the session its state", async () => {
  const root = scratch({ "sub/keep": "" });
  const { call } = await serve(["--shell", root]);
  const calls = [
    { tool: "shell", args: { command: "echo new > made.txt; cd sub" } },
    { tool: "read", args: { path: "made.txt" } },
    { tool: "shell", args: { command: "echo ' x'; exit 3" } },
  ];
  expect((await call("batch", { calls })).texts).toEqual([
    `[Exit code 0 in ${root}/sub]`,
    "new\n",
    ` x\n[Exit code 3 in ${root}/sub]`,
  ]);
});
