import { section } from "./section.js";

export const indexSettings = section({});
