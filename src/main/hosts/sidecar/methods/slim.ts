import type { Methods } from "../method.js";

export const slimMethods: Methods = {};
