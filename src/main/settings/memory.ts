import { section } from "./section.js";

export const memorySettings = section({});
