import { megabytes } from "../../../common/numbers.js";
import { type FetchedModel, fetchModel } from "../../runtime/model-download.js";

const BAR_WIDTH = 30;

/** Downloads the model, with a progress bar on stderr: redrawn on a terminal, a line for each quarter elsewhere. */
export async function fetchModelWithProgress(): Promise<FetchedModel> {
  const { isTTY } = process.stderr;
  let shownStep = -1;
  try {
    return await fetchModel({
      onProgress(doneBytes, totalBytes) {
        const step = Math.floor((doneBytes / totalBytes) * (isTTY ? 100 : 4));
        if (step === shownStep) return;
        shownStep = step;
        const bar = "#".repeat(Math.floor((doneBytes / totalBytes) * BAR_WIDTH)).padEnd(BAR_WIDTH);
        const line = `Embedding model [${bar}] ${megabytes(doneBytes)} of ${megabytes(totalBytes)}`;
        process.stderr.write(isTTY ? `\r${line}` : `${line}\n`);
      },
    });
  } finally {
    if (isTTY && shownStep >= 0) process.stderr.write("\n");
  }
}
