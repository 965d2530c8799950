import { section } from "./section.js";

export const rulesSettings = section({});
