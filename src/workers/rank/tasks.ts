export { findMemories, indexMemories, rerankMemories } from "./memory-ranking.js";
export { buildToolIndex } from "./tool-index.js";
export { scoreTools } from "./tool-scores.js";
