import { section } from "./section.js";

export const modelSettings = section({});
