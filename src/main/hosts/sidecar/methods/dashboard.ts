import type { Methods } from "../method.js";

export const dashboardMethods: Methods = {};
