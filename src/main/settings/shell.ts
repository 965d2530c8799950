import { section } from "./section.js";

export const shellSettings = section({});
