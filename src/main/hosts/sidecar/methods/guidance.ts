import type { Methods } from "../method.js";

export const guidanceMethods: Methods = {};
