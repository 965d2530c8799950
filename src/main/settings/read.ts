import { section } from "./section.js";

export const readSettings = section({});
