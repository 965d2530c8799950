import { toFailure } from "../../../common/errors.js";
import { defaultHermesHome, hermesProfile } from "../../config.js";
import { moveIn } from "../move-in/move-in.js";
import { findClashes } from "../move-in/replaced-plugins.js";
import { type Check, diagnose } from "../setup/doctor.js";
import { installPlugin, pluginFolder, removePlugin } from "../setup/plugin-files.js";
import { type OutputOptions, print, withEngine } from "./action.js";
import { fetchModelWithProgress } from "./model-progress.js";
import { paint, progress } from "./style.js";

const COLOURS = { ok: "green", off: "yellow", fault: "red" } as const;

function describeChecks(checks: Check[]): string[] {
  const width = Math.max(...checks.map(({ name }) => name.length));
  return checks.flatMap(({ name, state, detail, mend }) => [
    `${paint(COLOURS[state], state.padEnd(5))}  ${name.padEnd(width)}  ${detail}`,
    ...(mend ? [`${" ".repeat(width + 9)}${mend}`] : []),
  ]);
}

function examine(smoke: boolean): Promise<Check[]> {
  progress("Checking Talaria inside Hermes...");
  return withEngine((engine, hermesHome) => diagnose(engine, hermesHome, smoke));
}

export async function doctor(options: OutputOptions & { smoke?: boolean }): Promise<void> {
  const checks = await examine(options.smoke ?? false);
  const ok = checks.every(({ state }) => state !== "fault");
  print(options, { ok, checks }, () => describeChecks(checks).join("\n"));
  process.exitCode = ok ? 0 : 1;
}

/** Talaria works without the model, so a failed download does not fail the installation. */
async function tryFetchingModel(): Promise<string | undefined> {
  try {
    await fetchModelWithProgress();
    return undefined;
  } catch (error) {
    return toFailure(error).message;
  }
}

export async function install(
  options: OutputOptions & { model: boolean; check: boolean; link?: boolean },
): Promise<void> {
  const hermesHome = defaultHermesHome();
  const folder = pluginFolder(hermesHome);
  progress(`Installing into ${folder}...`);
  installPlugin(hermesHome, { link: options.link ?? false });
  const modelError = options.model ? await tryFetchingModel() : undefined;
  const clashes = findClashes(hermesHome);
  // This also runs the lanes' probes, so that the user's first turn does not have to.
  const checks = options.check ? await examine(false) : [];
  const faults = checks.filter(
    ({ name, state }) => state === "fault" && !clashes.some(({ plugin }) => plugin === name),
  );
  print(options, { folder, modelError, clashes, faults }, () =>
    [
      "Talaria is installed. It starts with Hermes, so restart any that is running.",
      ...(modelError ? [`Ranking is by keyword until \`talaria model fetch\` succeeds: ${modelError}`] : []),
      ...clashes.map(({ plugin, clash, mend }) => `${paint("yellow", `${plugin} clashes`)}: ${clash}. ${mend}`),
      ...describeChecks(faults),
    ].join("\n"),
  );
}

export async function uninstall(options: OutputOptions): Promise<void> {
  const hermesHome = defaultHermesHome();
  const { home } = hermesProfile(hermesHome);
  // Counted first, since this may be running from the files that are about to go.
  const memories = await withEngine((engine) => engine.lanes.memory.countStoreOnly()).catch(() => undefined);
  removePlugin(hermesHome);
  const howToExport = "run `npm start -- memory export FILE` in Talaria's checkout, or `talaria memory export FILE`";
  print(options, { stateFolder: home, memoriesOnlyInStore: memories }, () =>
    [
      `Talaria is uninstalled. Its settings stay in config.yaml, and its data in ${home}.`,
      ...(memories === 0
        ? []
        : [`${memories ?? "Any"} memories there are not in Hermes's own files. To export them, ${howToExport}.`]),
    ].join("\n"),
  );
}

export async function importOldPlugins(options: OutputOptions): Promise<void> {
  const report = await withEngine(moveIn);
  const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? [title, ...lines] : []);
  print(options, report, ({ carried, left }) => {
    const lines = [
      ...section(
        "Carried over:",
        carried.map(({ from, to }) => `  ${from} -> ${to}`),
      ),
      ...section(
        "Not carried over:",
        left.map(({ from, reason }) => `  ${from}: ${reason}`),
      ),
    ];
    return lines.join("\n") || "There is nothing from ToolRush, Tool Slimmer or Hermes Improvements in this home.";
  });
}
