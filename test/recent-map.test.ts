import { expect, test } from "vitest";
import { RecentMap } from "../src/common/recent-map.js";

test("the entry that was set longest ago makes room", () => {
  const evicted: number[] = [];
  const map = new RecentMap<string, number>(2, (value) => evicted.push(value));
  map.set("a", 1).set("b", 2).set("a", 3).set("c", 4);
  expect([[...map.keys()], evicted]).toEqual([["a", "c"], [2]]);
});
