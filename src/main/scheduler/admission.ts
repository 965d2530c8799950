import { statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { toFailure } from "../../common/errors.js";
import { stampOf } from "../../common/listing.js";
import type { ShellView } from "../../common/shell.js";
import { analyze, type Reading } from "./classifier/classify.js";
import type { Manner } from "./order.js";
import {
  describeRepository,
  type ExtraVariables,
  embedsRepository,
  NO_OPTIONAL_LOCKS,
  type Repository,
} from "./repository.js";
import { refusalOfSession } from "./session.js";

export interface Admission {
  manner: Manner;
  /** Present if the command only reads: the variables that keep it so. */
  readOnly?: ExtraVariables;
  /** Why it runs alone. */
  reason?: string;
}

/** Runs Talaria's own script as a session would, and gives its whole output, or rejects. */
export type RunScript = (script: string, view: ShellView) => Promise<string>;

function alone(reason: string): Admission {
  return { manner: "alone", reason };
}

/** Decides whether a command may overlap others, from its text, its session and its repository. */
export class Admitter {
  /** Git commands that overlap share one look at their repository. */
  #lastLook: { key: string; at: number; repository: Promise<Repository> } | undefined;
  /** Listing a large index is slow, so the answer stands until git replaces the file. */
  #lastListing: { key: string; embeds: Promise<boolean> } | undefined;

  constructor(private readonly runScript: RunScript) {}

  /** Whether any session could admit the command. */
  screen(command: string): boolean {
    return typeof analyze(command) !== "string";
  }

  /** What was seen at `since` or later still holds. Without it the command has no others to overlap with. */
  async admit(command: string, viewOf: () => ShellView, since: number | undefined): Promise<Admission> {
    try {
      const reading = analyze(command);
      if (typeof reading === "string") return alone(reading);
      const view = viewOf();
      const refusal = refusalOfSession(reading, view);
      if (refusal) return alone(refusal);
      const manner = [...reading.names].some((name) => name.endsWith("sleep")) ? "sleeps" : "overlaps";
      return reading.git.length === 0 ? { manner, readOnly: {} } : await this.#admitGit(reading, view, manner, since);
    } catch (error) {
      return alone(toFailure(error).message);
    }
  }

  async #admitGit({ git }: Reading, view: ShellView, manner: Manner, since: number | undefined): Promise<Admission> {
    const rewritesIndex = git.some(({ subcommand }) => subcommand === "diff");
    // What the settings start does no harm to a command that runs alone, so it is spared the look.
    if (since === undefined && !rewritesIndex) return { manner: "alone", readOnly: NO_OPTIONAL_LOCKS };
    const enter = (from: string, to: string): string => (isAbsolute(to) ? to : `${from}/${to}`);
    const [folder = "", other] = new Set(git.map(({ folders }) => folders.reduce(enter, view.cwd)));
    if (other) return alone("git runs in more than one folder");
    const { index, riskySetting } = await this.#look(folder, view, since ?? performance.now());
    if (riskySetting) return alone(`the git setting ${riskySetting} could start a program or write`);
    const entersOthers = rewritesIndex || git.some(({ subcommand }) => subcommand === "status");
    if (entersOthers && index && (await this.#embeds(index, folder, view))) {
      return alone("git enters an embedded repository, whose settings could start a program");
    }
    return { manner, readOnly: { ...NO_OPTIONAL_LOCKS, ...(rewritesIndex && index && { GIT_INDEX_FILE: index }) } };
  }

  #embeds(index: string, folder: string, view: ShellView): Promise<boolean> | false {
    const file = statSync(index, { throwIfNoEntry: false });
    if (!file) return false;
    const key = `${index} ${stampOf(file)}`;
    if (this.#lastListing?.key !== key) {
      const variables = { ...view.variables, TALARIA_FOLDER: folder };
      const embeds = embedsRepository((script) => this.runScript(script, { ...view, variables }));
      this.#lastListing = { key, embeds };
      embeds.catch(() => (this.#lastListing = undefined));
    }
    return this.#lastListing.embeds;
  }

  #look(folder: string, view: ShellView, since: number): Promise<Repository> {
    const variables = { ...view.variables, TALARIA_FOLDER: folder };
    const key = JSON.stringify(variables);
    if (this.#lastLook?.key !== key || this.#lastLook.at < since) {
      const at = performance.now();
      const repository = describeRepository((script) => this.runScript(script, { ...view, variables }));
      this.#lastLook = { key, at, repository };
    }
    return this.#lastLook.repository;
  }
}
