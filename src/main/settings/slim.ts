import { section } from "./section.js";

export const slimSettings = section({});
