import { type AndOr, type Command, type PipelineNode, parse, type Redirection, type Statement } from "unbash";
import type { Verdict } from "../../../common/batch.js";
import { GIT_COMMANDS, GIT_OPTIONS } from "./git.js";
import { BUILTINS, PROGRAMS } from "./programs.js";
import { type Refusal, type Rule, refusalOf } from "./rule.js";
import { type Argument, toArgument } from "./words.js";

export const MAX_COMMAND_LENGTH = 32_768;
const MAX_REASON_LENGTH = 200;
// biome-ignore lint/suspicious/noControlCharactersInRegex: parsers disagree on which of these end a word
const CONTROL_CHARACTER = /[\0-\x08\x0b-\x1f\x7f]/;
const BLANKS = /^(?:[ \t]|\\\n)*$/;
const OPERATORS = /^(?:[ \t\n;&|(){}!]|\\\n|time(?: -p)? |#[^\n]*(?:\n|$))*$/;
const SYSTEM_PROGRAM = /^(?:\/usr)?\/bin\//;

export const RULES: ReadonlyMap<string, Rule> = new Map(Object.entries({ ...BUILTINS, ...PROGRAMS, ...GIT_COMMANDS }));

/** What a command that only reads depends on, for a session to vouch for. */
export interface Reading {
  /** The commands that it runs, as it names them. */
  names: Set<string>;
  /** For each git command, its subcommand and the folders that `-C` leads it through. */
  git: { subcommand: string; folders: string[] }[];
  /** Where it goes with `cd`. */
  destinations: string[];
}

interface Walk extends Reading {
  /** The words and redirections that were judged, in order, each with what may come before it. */
  judged: { part: { pos: number; end: number }; after: RegExp }[];
}

function refusalOfRedirection(redirection: Redirection): Refusal {
  if (redirection.type !== "Redirect") return "a here-document or here-string may need a temporary file";
  const { operator, descriptor } = redirection;
  const target = redirection.target && toArgument(redirection.target);
  // Higher descriptors may be the warm shell's own.
  const standard = !descriptor || (descriptor.type === "FileDescriptor" && descriptor.value <= 2);
  if (target && !target.expands && standard) {
    if (target.text === "/dev/null" && operator !== "<&") return undefined;
    if (operator === ">&" && /^[12]$/.test(target.source)) return undefined;
    // Bash opens a connection for /dev/tcp and /dev/udp.
    if (operator === "<" && !target.text.startsWith("/dev/")) return undefined;
  }
  return `the redirection ${operator}${redirection.target?.text ?? ""} could write`;
}

function firstRefusal<Item>(items: readonly Item[], judge: (item: Item) => Refusal): Refusal {
  for (const item of items) {
    const refusal = judge(item);
    if (refusal) return refusal;
  }
  return undefined;
}

function refusalOfProgram(name: string, args: Argument[]): Refusal {
  const rule = RULES.get(name);
  if (!rule) return `${name} is not known to only read`;
  const refusal = refusalOf(rule, args);
  return refusal && `${name}: ${refusal}`;
}

function refusalOfGit(args: Argument[], reading: Reading): Refusal {
  const fixed = (at: number): string => (args[at]?.expands ? "" : (args[at]?.text ?? ""));
  const folders: string[] = [];
  let at = 0;
  for (; ; at++) {
    if (fixed(at) === "-C" && /^[^~]/.test(fixed(at + 1))) folders.push(fixed(++at));
    else if (!GIT_OPTIONS.has(fixed(at))) break;
  }
  const subcommand = fixed(at);
  if (!/^[a-z-]+$/.test(subcommand)) return `git ${args[at]?.source ?? "alone"} is not known to only read`;
  reading.git.push({ subcommand, folders });
  const nested = `git ${subcommand} ${fixed(at + 1)}`;
  return RULES.has(nested)
    ? refusalOfProgram(nested, args.slice(at + 2))
    : refusalOfProgram(`git ${subcommand}`, args.slice(at + 1));
}

function refusalOfCommand(command: Command, reading: Walk): Refusal {
  if (command.prefix.some((part) => part.type === "Assignment")) return "an assignment could change what runs";
  const name = command.name?.text ?? "";
  // The name as it was typed, so that nothing in it is quoted or expands.
  const program = name.replace(SYSTEM_PROGRAM, "");
  if (!RULES.has(program) && program !== "git" && name !== "cd") {
    return `${name || "a bare redirection"} is not known to only read`;
  }
  const redirection = firstRefusal(command.redirects, refusalOfRedirection);
  if (redirection) return redirection;
  const args: Argument[] = [];
  for (const word of command.args) {
    const argument = toArgument(word);
    if (!argument) return `${word.text} holds a substitution or an expansion whose effect is not known`;
    args.push(argument);
  }
  reading.names.add(name);
  for (const [at, part] of [...command.prefix, command.name ?? command, ...command.suffix].entries()) {
    reading.judged.push({ part, after: at === 0 ? OPERATORS : BLANKS });
  }
  if (program === "git") return refusalOfGit(args, reading);
  if (program !== "cd") return refusalOfProgram(program, args);
  const [destination] = args;
  if (!destination || destination.expands || args.length > 1) return "cd changes the session's folder";
  reading.destinations.push(destination.text);
  return undefined;
}

function refusalOfNode(node: Statement | AndOr | PipelineNode, reading: Walk): Refusal {
  const judge = (child: typeof node): Refusal => refusalOfNode(child, reading);
  switch (node.type) {
    case "Command":
      return refusalOfCommand(node, reading);
    case "Statement":
      return node.background ? "a background job outlives its call" : judge(node.command);
    case "AndOr":
    case "Pipeline":
      return firstRefusal<typeof node | PipelineNode>(node.commands, judge);
    case "Subshell":
    case "BraceGroup":
      return firstRefusal(node.body.commands, judge);
    case "Redirected": {
      const refusal = judge(node.command) ?? firstRefusal(node.redirects, refusalOfRedirection);
      for (const part of node.redirects) reading.judged.push({ part, after: OPERATORS });
      return refusal;
    }
    default:
      return "only simple commands, and pipes, lists and groups of them, are known to read";
  }
}

/** The parser is tolerant, and may drop text that it cannot place without reporting an error. */
function skipsText(command: string, { judged }: Walk): boolean {
  let end = 0;
  for (const { part, after } of judged) {
    if (!after.test(command.slice(end, part.pos))) return true;
    end = part.end;
  }
  return !OPERATORS.test(command.slice(end));
}

function refusalOfScript(command: string, reading: Walk): Refusal {
  if (command.length > MAX_COMMAND_LENGTH) return `the command is over ${MAX_COMMAND_LENGTH} characters long`;
  if (CONTROL_CHARACTER.test(command)) return "the command holds a control character, such as a carriage return";
  const script = parse(command);
  const refusal = firstRefusal(script.commands, (statement) => refusalOfNode(statement, reading));
  const [error] = script.errors ?? [];
  if (error) return `the command does not parse: ${error.message}`;
  if (refusal) return refusal;
  if (reading.names.size === 0) return "there is no command";
  return skipsText(command, reading) ? "the command does not parse as a whole" : undefined;
}

/** What the command depends on if all of it is known to read, or else the reason why not. */
export function analyze(command: string): Reading | string {
  const reading: Walk = { names: new Set(), git: [], destinations: [], judged: [] };
  return refusalOfScript(command, reading)?.slice(0, MAX_REASON_LENGTH) ?? reading;
}

/** Judges the text alone. The scheduler also looks at the session in which the command would run. */
export function classify(command: string): Verdict {
  const reading = analyze(command);
  if (typeof reading === "string") return { readOnly: false, reason: reading };
  if (reading.destinations.length > 0) return { readOnly: false, reason: "cd changes the session's folder" };
  return { readOnly: true, reason: `every part only reads: ${[...reading.names].join(", ")}` };
}
