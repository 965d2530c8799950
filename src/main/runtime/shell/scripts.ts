import { quote } from "./quoting.js";

// All of this is in the language of bash 3.2, but for `read -N`, which is asked only of a bash that has it.

/** Runs the command at the top level, where `declare` and `return` act as in `bash -c`, then reports its state. */
const RUN = [
  'builtin eval "$__talaria_command"',
  "{ __talaria_status=$?; builtin set +euvx; builtin trap - DEBUG ERR; } >/dev/null 2>&1",
  "[[ -p $__talaria_state ]] && " +
    String.raw`{ builtin pwd -P; builtin printf '\0'; builtin export -p; builtin printf '\0'; } 2>/dev/null >>"$__talaria_state"`,
  'builtin exit "$__talaria_status"',
].join("; ");

/** Descriptor 4 ends when the engine lets go of the shell or dies. */
const WATCH_THE_ENGINE =
  "{ builtin trap '' TERM; builtin read -r -u 4; builtin kill -TERM 0; builtin kill -CONT 0; " +
  'command rm -rf -- "$1" || command -p rm -rf -- "$1"; } 3>&- & builtin disown';

/**
 * A tab, then either the request or, to announce it, its length. No request holds a tab, so the rest of one that a
 * killed job had begun to read is never run.
 */
const READ_REQUEST =
  String.raw`IFS= builtin read -r -u 3 __talaria_request && [[ $__talaria_request == $'\t'* ]] && ` +
  "{ [[ $__talaria_request != ?[0-9]* ]] || builtin read -r -u 3 -N $((__talaria_request)) __talaria_request; } || " +
  "{ builtin kill $$; builtin exit; }";

/**
 * The warm bash. It forks a job ahead of each request, in a process group of its own, and never changes itself.
 * On descriptor 3 it says `ready VERSION`, then for each job `job PID` and `exit STATUS`.
 * Bash's messages name a line, so the command is on the third, as it is in Hermes.
 */
export const SERVE = [
  WATCH_THE_ENGINE,
  "exec 4<&-",
  'command mkfifo -- "$1"/{in,out,state} || command -p mkfifo -- "$1"/{in,out,state} || builtin exit',
  "builtin set --",
  `builtin trap '[[ $__talaria_job ]] && builtin kill -KILL -- "-$__talaria_job"; builtin exit' TERM`,
  'builtin echo "ready $BASH_VERSION" >&3',
  // Job control is on for the fork alone: with it, `wait` would take a stopped command for a finished one.
  // The subshell must turn it on to turn it off, or `kill %1` would signal the whole command.
  "while builtin set -m; do ( builtin set -m; builtin set +m",
  "builtin trap - TERM",
  READ_REQUEST,
  `SECONDS=0 BASH_SUBSHELL=0; builtin eval "$__talaria_request"\n\n${RUN} ) & __talaria_job=$!`,
  "builtin set +m",
  'builtin echo "job $__talaria_job" >&3',
  'builtin wait "$__talaria_job"',
  "__talaria_status=$? __talaria_job=",
  'builtin echo "exit $__talaria_status" >&3',
  "done",
].join("; ");

export interface Steps {
  command: string;
  cwd: string;
  /** Shell code to run in `cwd`, before the command. */
  setup?: string;
  /** The pipe for the command's last cwd and exports, if they are wanted. */
  statePipe?: string;
}

/** One line that makes a bash ready to run the command. */
export function prepare({ command, cwd, setup, statePipe = "" }: Steps): string {
  return (
    `__talaria_command=${quote(command)} __talaria_state=${quote(statePipe)}; ` +
    `builtin cd -- ${quote(cwd)} || builtin exit 126; OLDPWD=$PWD${setup ? `; builtin eval ${quote(setup)}` : ""}`
  );
}

/** The script for a bash that runs this command and no other. */
export function runOnce(steps: Steps): string {
  return `${prepare(steps)}\n\n${RUN}`;
}
