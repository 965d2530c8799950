import { join } from "node:path";
import { packageRoot } from "../../src/common/package.js";
import { fetchModel } from "../../src/main/runtime/model-download.js";
import { DEFAULT_MODEL } from "../../src/main/runtime/model-files.js";

/** The value of TALARIA_CACHE_DIR under which the model is found. */
export const modelCache = join(packageRoot, ".cache");

/**
 * The folder of the real model, for the `model.path` setting. It is downloaded once into the checkout.
 * With no network this gives undefined, so that the test can skip, but fails in CI.
 */
export async function modelFolder() {
  try {
    return (await fetchModel({ folder: join(modelCache, "models", DEFAULT_MODEL.repository) })).folder;
  } catch (error) {
    if (process.env.CI === "true") throw error;
    return undefined;
  }
}
