import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, relative } from "node:path";
import { packageRoot } from "../../src/common/package.js";

const SOURCE_FILE = /\.(py|pyi|[cm]?[jt]sx?|md|rst|txt|json|ya?ml|toml|c|cc|h|go|rs|html|css|sh)$/;
const MAX_FILE_BYTES = 1024 * 1024;

function* sourceFiles(folder: string): Generator<string> {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  for (const entry of entries) {
    const path = join(folder, entry.name);
    if (entry.name.startsWith(".")) continue;
    if (entry.isDirectory()) yield* sourceFiles(path);
    else if (entry.isFile() && SOURCE_FILE.test(entry.name) && statSync(path).size <= MAX_FILE_BYTES) yield path;
  }
}

/**
 * A git working tree of `fileCount` real source files, made once and kept in the temporary folder.
 * They come from the `named` folders, or else from Hermes, its packages and Talaria's, repeated as needed.
 */
export function realTree(fileCount: number, named = process.env.BENCH_SOURCES ?? ""): string {
  const key = createHash("sha256").update(named).digest("hex").slice(0, 8);
  const tree = join(tmpdir(), `talaria-tree-${fileCount}-${key}`);
  if (existsSync(tree)) return tree;

  const sources = named ? named.split(delimiter) : [join(packageRoot, ".venv/lib"), join(packageRoot, "node_modules")];
  const draft = mkdtempSync(`${tree}-`);
  for (let copied = 0, part = 0; copied < fileCount; part++) {
    if (part >= sources.length && copied === 0) throw new Error(`There are no source files in ${sources}`);
    const source = sources[part % sources.length] as string;
    for (const file of sourceFiles(source)) {
      const copy = join(draft, `part-${part}`, relative(source, file).replace(/^python[\d.]+\/site-packages\//, ""));
      mkdirSync(dirname(copy), { recursive: true });
      copyFileSync(file, copy);
      if (++copied === fileCount) break;
    }
  }
  execFileSync("git", ["init", "--quiet", draft]);
  renameSync(draft, tree);
  return tree;
}
