import type { Methods } from "../method.js";

export const shellMethods: Methods = {};
