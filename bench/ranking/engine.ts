import { join } from "node:path";
import { Engine } from "../../src/main/engine.js";
import { modelCache, modelFolder } from "../../test/support/embedding-model.js";

/** An engine with the model. Its state stays in the checkout by default, so that catalogues are embedded once. */
export async function rankingEngine(
  ranking: "hybrid" | "keyword" = "hybrid",
  home = join(modelCache, "ranking-bench"),
): Promise<Engine> {
  const path = await modelFolder();
  if (path === undefined) throw new Error("The embedding model could not be fetched");
  return new Engine({ home, settings: { model: { path }, slim: { ranking } } });
}
