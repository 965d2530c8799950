import type { Methods } from "../method.js";

export const readMethods: Methods = {};
