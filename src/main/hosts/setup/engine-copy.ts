import { constants, cpSync, existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { TalariaError } from "../../../common/errors.js";
import { packageRoot } from "../../../common/package.js";

const OWN_FILES = ["package.json", "dist", "src/hermes"];
const NOT_NEEDED_TO_RUN = /^(node_modules|__pycache__)$|\.(map|d\.[cm]?ts)$/;

export function copyFolder(source: string, target: string): void {
  cpSync(source, target, {
    recursive: true,
    dereference: true,
    mode: constants.COPYFILE_FICLONE,
    filter: (path) => relative(source, path) === "" || !NOT_NEEDED_TO_RUN.test(basename(path)),
  });
}

/** The places where Node looks for a package that is imported from `folder`, nearest first. */
function placesFor(name: string, folder: string): string[] {
  const above = dirname(folder);
  return [join(folder, "node_modules", name), ...(above === folder ? [] : placesFor(name, above))];
}

function dependenciesOf(folder: string): { name: string; source: string }[] {
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const { dependencies = {}, optionalDependencies = {}, peerDependencies = {}, peerDependenciesMeta = {} } = manifest;
  const peers = Object.keys(peerDependencies).filter((name) => !peerDependenciesMeta[name]?.optional);
  const names = new Set([...Object.keys({ ...dependencies, ...optionalDependencies }), ...peers]);
  return [...names].flatMap((name) => {
    const found = placesFor(name, folder).find((place) => existsSync(join(place, "package.json")));
    if (found) return { name, source: realpathSync(found) };
    if (name in optionalDependencies || !(name in dependencies)) return [];
    throw new TalariaError("not_found", `${manifest.name} needs the package ${name}. Run \`npm install\` first.`);
  });
}

/** Copies the engine with the packages that it runs on, so that it needs neither the checkout nor a network. */
export function copyEngine(target: string): void {
  for (const path of OWN_FILES) copyFolder(join(packageRoot, path), join(target, path));
  const sourceAt = new Map([[target, realpathSync(packageRoot)]]);
  // A Map visits entries that are added on the way, so this walks the whole tree, breadth first.
  for (const [copy, original] of sourceAt) {
    for (const { name, source } of dependenciesOf(original)) {
      const visible = placesFor(name, copy).find((place) => sourceAt.has(place));
      if (visible && sourceAt.get(visible) === source) continue;
      const place = join(visible ? copy : target, "node_modules", name);
      sourceAt.set(place, source);
      copyFolder(source, place);
    }
  }
}
