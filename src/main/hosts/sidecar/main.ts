import { toFailure } from "../../../common/errors.js";
import { defaultHermesHome } from "../../config.js";
import { Server } from "./server.js";

const CLOSE_DEADLINE_MS = 5000;

process.title = "talaria-sidecar";
process.stdin.on("close", () => setTimeout(() => process.kill(process.pid, "SIGKILL"), CLOSE_DEADLINE_MS));
process.on("SIGTERM", () => process.stdin.destroy());

try {
  await new Server(defaultHermesHome(), process.stdout).serve(process.stdin);
  process.exit(0);
} catch (error) {
  console.error(toFailure(error).message);
  process.exit(1);
}
