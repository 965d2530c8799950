import * as v from "valibot";
import { section } from "./section.js";

export const taskSettings = section({
  planning_hint: v.optional(v.boolean(), true),
});
