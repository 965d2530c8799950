import type { Methods } from "../method.js";

export const batchMethods: Methods = {};
