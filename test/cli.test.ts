import { chmodSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { talaria } from "./support/cli.js";
import { scratch } from "./support/scratch.js";

test("a mistyped command exits with 2 and names the nearest", () => {
  expect(talaria(scratch(), ["statsu"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Did you mean status?"),
  });
});

test("a failure exits with 1, and is JSON when that was asked for", () => {
  const result = talaria(scratch({ "config.yaml": "talaria: {memroy: {}}" }), ["status", "--json"]);
  expect([result.status, result.json().error.code]).toEqual([1, "invalid_settings"]);
  expect(result.stderr).toContain('Did you mean "memory"?');
});

test("status, privacy and diagnostics describe a home without giving its content away", () => {
  const home = scratch({
    "config.yaml": "talaria: {memory: {owners: ['telegram:4242']}, slim: {aliases: {canary: [x]}}}",
    [`talaria/index/${process.pid}-a.json`]: JSON.stringify({
      folders: [{ path: "/canary", state: "refused", reason: "ENOENT: no such file or directory, realpath '/canary'" }],
    }),
  });
  chmodSync(join(home, "talaria/index"), 0o700);
  talaria(home, ["memory", "add", "A canary fact"]);

  const status = talaria(home, ["status"], { TALARIA_INDEX: "off" }).stdout;
  expect(status).toContain("index is turned off by TALARIA_INDEX");
  expect(status).toContain("Memories: 1.");

  const listed = talaria(home, ["privacy", "--json"])
    .json()
    .stored.map(({ path }: { path: string }) => path);
  for (const name of readdirSync(join(home, "talaria"))) {
    expect(listed).toContain(join(home, "talaria", name.replace(/-(wal|shm)$/, "")));
    expect(statSync(join(home, "talaria", name)).mode & 0o077).toBe(0);
  }

  const diagnostics = talaria(home, ["diagnostics"]);
  expect(diagnostics.json().state.memories).toBe(1);
  for (const personal of ["canary", "telegram:4242", home]) expect(diagnostics.stdout).not.toContain(personal);
});
