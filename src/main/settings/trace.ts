import { section } from "./section.js";

export const traceSettings = section({});
