import { guidanceTables } from "./initial-guidance.js";
import { memoryTables } from "./initial-memory.js";
import { rankingTables } from "./initial-ranking.js";
import { slimTables } from "./initial-slim.js";

/** Entry n takes a store from version n to n + 1. A released entry never changes. */
export const MIGRATIONS: readonly string[] = [memoryTables + guidanceTables + rankingTables + slimTables];
