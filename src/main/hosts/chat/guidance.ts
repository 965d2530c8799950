import { PROFILE_SCOPE, scopesOf } from "../../../common/caller.js";
import { listTraces } from "../../turn-traces.js";
import { describeAdded, describeRule, describeTrace } from "../guidance-text.js";
import type { ChatCommands } from "./chat-command.js";

const RULES_USAGE = "rules [list | add TEXT | forget ID]";
const MAX_LINES_IN_A_LIST = 15;

export const guidanceCommands: ChatCommands = {
  rules: {
    usage: RULES_USAGE,
    async run([action = "list", ...words], engine, caller) {
      const { rules } = engine.lanes;
      const { read, write } = scopesOf(caller, engine.context.config.settings);
      if (write === undefined) return "Talaria cannot tell who you are, so you have no rules here.";
      const text = words.join(" ");
      const verb = action.toLowerCase();
      if (verb === "list")
        return (await rules.list({ scopes: read })).map(describeRule).join("\n") || "You have no rules.";
      if (verb === "add" && text) {
        return describeAdded(
          await rules.add({ scope: write, text, platform: caller.platform, session: caller.session }),
        );
      }
      if (verb !== "forget" || !text) return `Usage: /talaria ${RULES_USAGE}`;
      const forgotten = await rules.forget({ id: text, scopes: read.filter((scope) => scope !== PROFILE_SCOPE) });
      return `Forgot: ${forgotten.text}`;
    },
  },

  trace: {
    usage: "trace",
    async run(_, engine, caller) {
      const [last] = await listTraces(engine, { scopes: scopesOf(caller, engine.context.config.settings).read });
      return last ? describeTrace(last, MAX_LINES_IN_A_LIST) : "None of your turns has been traced.";
    },
  },
};
