import type { Methods } from "../method.js";

export const memoryMethods: Methods = {};
