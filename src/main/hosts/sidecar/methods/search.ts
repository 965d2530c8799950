import type { Methods } from "../method.js";

export const searchMethods: Methods = {};
