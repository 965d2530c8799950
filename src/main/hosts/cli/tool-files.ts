import { readFileSync, statSync } from "node:fs";
import * as v from "valibot";
import { TalariaError, toFailure } from "../../../common/errors.js";
import type { Tool } from "../../../common/slim.js";
import { validate } from "../../../common/validate.js";
import type { LabelledCase } from "../../lanes/slim/evaluate.js";
import { yaml } from "../../settings/config-file.js";

const MAX_FILE_BYTES = 64 * 1024 * 1024;

const turn = v.object({
  prompt: v.string(),
  needs: v.array(v.pipe(v.string(), v.trim())),
  previous_assistant: v.nullish(v.string()),
});
const id = v.optional(v.pipe(v.union([v.string(), v.number()]), v.transform(String)));
const conversation = v.object({ id, turns: v.array(turn) });
const singleTurn = v.object({ id, ...turn.entries });

/** Runs `work`, and says where a failure lies. */
function at<Result>(place: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new TalariaError("invalid_argument", `${place}: ${toFailure(error).message}`);
  }
}

/** The items of a list in JSON Lines, JSON or YAML, each with its place in the file. */
function readList(path: string): [place: string, item: unknown][] {
  if (statSync(path).size > MAX_FILE_BYTES) throw new TalariaError("too_large", `${path} is over 64 MB`);
  const text = at(path, () => new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)));
  if (/\.(jsonl|ndjson)$/i.test(path)) {
    return text.split(/\r\n?|\n/).flatMap((line, number) => {
      const place = `${path}, line ${number + 1}`;
      return line.trim() ? [[place, at(place, () => JSON.parse(line))]] : [];
    });
  }
  const list = at(path, () => (/\.ya?ml$/i.test(path) ? yaml().parse(text.replace(/\r\n?/g, "\n")) : JSON.parse(text)));
  if (!Array.isArray(list)) throw new TalariaError("invalid_argument", `${path}: Expected a list`);
  return list.map((item, number) => [`${path}, item ${number + 1}`, item]);
}

/** The lane checks each tool. */
export function readTools(path: string): Tool[] {
  return readList(path).map(([, tool]) => tool as Tool);
}

export function readCases(path: string): LabelledCase[] {
  const cases = readList(path).map(([place, item], number) => {
    const found = at(place, () => validate("turns" in Object(item) ? conversation : singleTurn, item));
    return { id: found.id ?? `${number + 1}`, turns: "turns" in found ? found.turns : [found] };
  });
  if (cases.length === 0) throw new TalariaError("invalid_argument", `${path} holds no cases`);
  return cases;
}
