import type { LoggedRequest, UsagePeriod } from "../../../../common/delivery.js";
import { count } from "../../../../common/numbers.js";

function cacheLine({ inputTokens, cacheReadTokens, cacheWriteTokens }: LoggedRequest | UsagePeriod): string {
  return `${count(cacheReadTokens)} read from the cache, ${count(cacheWriteTokens)} written to it, ${count(inputTokens)} uncached`;
}

function savingLine({ savedTokens, wouldSaveTokens }: LoggedRequest | UsagePeriod): string {
  return `${count(savedTokens)}${wouldSaveTokens ? `, and ${count(wouldSaveTokens)} more without dry run` : ""}`;
}

/** Splits a request's prompt into tools, system and history. */
export function describeRequest(request: LoggedRequest): string[] {
  const { toolTokens, suppliedTokens, systemTokens, historyTokens } = request;
  const total = toolTokens + suppliedTokens + systemTokens + historyTokens;
  const part = (tokens: number): string => `${count(tokens)} (${Math.round((100 * tokens) / total)}%)`;
  return [
    `Last prompt, in estimated tokens: ${count(total)}`,
    `  tools: ${part(toolTokens + suppliedTokens)}, of which ${count(suppliedTokens)} supplied in messages`,
    `  system: ${part(systemTokens)}`,
    `  history: ${part(historyTokens)}`,
    `  saved: ${savingLine(request)}`,
    `As the provider counted: ${cacheLine(request)}`,
  ];
}

export function describeUsage(usage: UsagePeriod): string[] {
  return [
    `All ${count(usage.requests)} recorded requests: ${cacheLine(usage)}`,
    `  estimated schema tokens saved: ${savingLine(usage)}`,
  ];
}
