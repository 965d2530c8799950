import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { builtFile, packageRoot } from "../src/common/package.js";
import { Config, hermesProfile } from "../src/main/config.js";
import { parseSettings } from "../src/main/settings/schema.js";
import { scratch } from "./support/scratch.js";

const inDocs = readdirSync(join(packageRoot, "docs"), { recursive: true, encoding: "utf8" }).map(
  (name) => `docs/${name}`,
);
const pages = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", ...inDocs.filter((name) => name.endsWith(".md"))].map(
  (name) => ({
    name,
    text: readFileSync(join(packageRoot, name), "utf8"),
  }),
);
const examples = (language: string) =>
  pages.flatMap(({ name, text }) => {
    const blocks = [...text.matchAll(/^```(\w+)\n(.*?)^```$/gms)].filter((match) => match[1] === language);
    return blocks.length > 0 ? { name, blocks: blocks.map((match) => match[2] as string) } : [];
  });

/** A small project, with the package and its command in reach, and a Hermes home that stays off the network. */
function workplace() {
  const folder = scratch({
    "README.md": "# Demo\n\nTODO: write this.\n",
    "src/main.ts": "export const a = 1; // TODO\n",
  });
  const user = scratch({
    ".hermes/config.yaml":
      "model_catalog: {enabled: false}\nsecurity: {tirith_enabled: false, allow_lazy_installs: false}\n",
    "bin/talaria": `#!/bin/sh\nexec "${process.execPath}" "${builtFile("main/hosts/cli/main.js")}" "$@"\n`,
  });
  chmodSync(join(user, "bin/talaria"), 0o755);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(packageRoot, join(folder, "node_modules/hermes-talaria"));
  const PATH = [join(user, "bin"), join(packageRoot, ".venv/bin"), process.env.PATH].join(delimiter);
  const PYTHONPATH = join(packageRoot, "test/hermes/support/offline");
  return {
    cwd: folder,
    env: { PATH, PYTHONPATH, HOME: user, HERMES_HOME: join(user, ".hermes") },
    encoding: "utf8" as const,
  };
}

test.each(examples("js"))("the programs in $name run", ({ blocks }) => {
  for (const code of blocks) {
    const place = workplace();
    writeFileSync(join(place.cwd, "example.mjs"), code);
    expect(spawnSync(process.execPath, ["example.mjs"], place)).toMatchObject({ status: 0, stderr: "" });
  }
});

test.each(examples("sh"))("the commands in $name run", ({ blocks }) => {
  expect(() =>
    execFileSync("bash", ["-euc", blocks.join("")], { ...workplace(), input: "", stdio: "pipe" }),
  ).not.toThrow();
});

test.each(examples("yaml"))("the settings in $name are valid", ({ blocks }) => {
  for (const text of blocks)
    expect(() => new Config(hermesProfile(scratch({ "config.yaml": text }))).settings).not.toThrow();
});

test("every setting is in a Settings section", () => {
  const documented = pages.map(({ text }) => /^## Settings$.*?^## /ms.exec(text)?.[0]).join();
  const keys = Object.values(parseSettings({})).flatMap((section) => Object.keys(section));
  expect(keys.filter((key) => !documented.includes(`${key}\``))).toEqual([]);
});

test("every link leads to a file", () => {
  const broken = pages.flatMap(({ name, text }) =>
    [...text.matchAll(/\]\((?!https?:|#)([^)#\s]+)/g)]
      .map((match) => join(dirname(name), match[1] as string))
      .filter((target) => !existsSync(join(packageRoot, target))),
  );
  expect(broken).toEqual([]);
});
