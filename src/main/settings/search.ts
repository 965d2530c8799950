import { section } from "./section.js";

export const searchSettings = section({});
