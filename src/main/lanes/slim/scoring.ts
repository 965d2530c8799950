import { ends } from "../../../common/clip.js";
import type { Turn } from "../../../common/slim.js";
import type { ScoreInput } from "../../../workers/rank/tool-scores.js";
import type { TurnVectors } from "../../../workers/rank/tool-signals.js";
import type { SlimSettings } from "../../settings/slim.js";
import type { Catalog } from "./catalog.js";

const PROMPT_CHARACTERS = 4000;
const RECENT_CALLS = 4;
const REPLY_CHARACTERS = 600;
/** A reply is embedded only after a prompt this short, which both needs it and leaves the time for it. */
const SHORT_PROMPT_CHARACTERS = 100;
const EMBEDDED_REPLY = { characters: 200, maxTokens: 24 };

/** Full-width letters become plain ones for the model. */
export function clipPrompt(prompt: string): string {
  return ends(prompt, PROMPT_CHARACTERS).normalize("NFKC");
}

async function embedTurn(catalog: Catalog, prompt: string, reply: string): Promise<TurnVectors | undefined> {
  const ready = await catalog.vectors();
  if (!ready) return undefined;
  const { model, ...tools } = ready;
  const isReplyUsed = reply !== "" && prompt.length <= SHORT_PROMPT_CHARACTERS;
  return Promise.all([
    model.embedQuery(prompt),
    isReplyUsed ? model.embedQuery(reply.slice(-EMBEDDED_REPLY.characters), EMBEDDED_REPLY) : undefined,
  ]).then(
    (vectors) => ({ ...tools, prompt: vectors[0], reply: vectors[1] }),
    () => undefined,
  );
}

/** All that the pool needs to score a turn. It has no vectors unless the model is ready and answers. */
export async function scoreInput(
  catalog: Catalog,
  { prompt, previousReply = "", called }: Omit<Turn, "tools">,
  settings: SlimSettings,
): Promise<ScoreInput> {
  // An offer or a question closes a reply.
  const reply = previousReply.trimEnd().slice(-REPLY_CHARACTERS);
  const { index } = await catalog.indexed();
  const vectors = settings.ranking === "hybrid" ? await embedTurn(catalog, prompt, reply) : undefined;
  const aliases = Object.entries(settings.aliases).map(([word, others]) => [word, ...others]);
  return { index, vectors, prompt, reply, aliases, called: catalog.positionsOf(called?.slice(-RECENT_CALLS)) };
}
