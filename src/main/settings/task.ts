import { section } from "./section.js";

export const taskSettings = section({});
