import { section } from "./section.js";

export const parallelSettings = section({});
