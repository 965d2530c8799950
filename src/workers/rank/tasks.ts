export { buildToolIndex } from "./tool-index.js";
export { scoreTools } from "./tool-scores.js";
