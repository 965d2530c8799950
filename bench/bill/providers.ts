/** A part of a prompt: the tool list, the system prompt or a message. Equal ids stand for equal bytes. */
export interface Block {
  id: string;
  tokens: number;
}

/** Gives a prompt's cost in uncached input tokens. The first two blocks are the tool list and the system prompt. */
export type Provider = (prompt: Block[]) => number;

const MIN_CACHED_TOKENS = 1024;
const READ_PRICE = 0.1;
const ANTHROPIC_WRITE_PRICE = 1.25;
const ANTHROPIC_LOOKBACK_BLOCKS = 20;
const OPENAI_STEP_TOKENS = 128;

/** Each prefix of the prompt, as one block. */
function prefixesOf(prompt: Block[]): Block[] {
  let sum = { id: "", tokens: 0 };
  return prompt.map(({ id, tokens }) => {
    sum = { id: `${sum.id}|${id}`, tokens: sum.tokens + tokens };
    return sum;
  });
}

/** Caches only at breakpoints, which Hermes sets on the system prompt and the last three messages. */
export function anthropic(): Provider {
  const cache = new Set<string>();
  return (prompt) => {
    const prefixes = prefixesOf(prompt);
    const total = prefixes.at(-1)?.tokens ?? 0;
    if (total < MIN_CACHED_TOKENS) return total;
    const breakpoints = [...prompt.keys()].filter((at) => at === 1 || at >= Math.max(2, prompt.length - 3));
    const searched = breakpoints.flatMap((at) =>
      prefixes.slice(Math.max(0, at + 1 - ANTHROPIC_LOOKBACK_BLOCKS), at + 1),
    );
    const read = Math.max(0, ...searched.filter(({ id }) => cache.has(id)).map(({ tokens }) => tokens));
    for (const [at, { id, tokens }] of prefixes.entries())
      if (breakpoints.includes(at) && tokens >= MIN_CACHED_TOKENS) cache.add(id);
    return read * READ_PRICE + (total - read) * ANTHROPIC_WRITE_PRICE;
  };
}

/** Caches every prefix by itself, at no charge for writing. */
export function openai(): Provider {
  const cache = new Set<string>();
  return (prompt) => {
    const prefixes = prefixesOf(prompt);
    const shared = prefixes.findLast(({ id }) => cache.has(id))?.tokens ?? 0;
    const read = shared < MIN_CACHED_TOKENS ? 0 : shared - (shared % OPENAI_STEP_TOKENS);
    for (const { id } of prefixes) cache.add(id);
    return read * READ_PRICE + (prefixes.at(-1)?.tokens ?? 0) - read;
  };
}
