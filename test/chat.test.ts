import { expect, onTestFinished, test } from "vitest";
import { hermesProfile } from "../src/main/config.js";
import { Engine } from "../src/main/engine.js";
import { answerChat } from "../src/main/hosts/chat/chat.js";
import { scratch } from "./support/scratch.js";

test("an owner whom the settings name may change them from chat", async () => {
  const engine = new Engine(
    hermesProfile(scratch({ "config.yaml": 'talaria:\n  memory: {owners: ["telegram:1"]}\n' })),
  );
  onTestFinished(() => engine.close());
  const from = (sender: string) =>
    answerChat("dry-run on", engine, {
      platform: "telegram",
      sender,
      chat: sender,
      group: false,
      owner: false,
      session: "",
    });
  expect(await from("2")).toContain("Only the owner");
  expect(await from("1")).toContain("Dry run is on");
  expect(engine.context.config.settings.slim.dry_run).toBe(true);
});
