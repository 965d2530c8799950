import type { Methods } from "../method.js";
import { batchMethods } from "./batch.js";
import { coreMethods } from "./core.js";
import { dashboardMethods } from "./dashboard.js";
import { guidanceMethods } from "./guidance.js";
import { memoryMethods } from "./memory.js";
import { readMethods } from "./read.js";
import { searchMethods } from "./search.js";
import { shellMethods } from "./shell.js";
import { slimMethods } from "./slim.js";

export const METHODS: ReadonlyMap<string, Methods[string]> = new Map(
  Object.entries({
    ...coreMethods,
    ...readMethods,
    ...searchMethods,
    ...shellMethods,
    ...batchMethods,
    ...slimMethods,
    ...memoryMethods,
    ...guidanceMethods,
    ...dashboardMethods,
  }),
);
