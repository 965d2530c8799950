import { type Failure, TalariaError, toFailure } from "../../common/errors.js";
import { type Inspection, type InspectRequest, inspect } from "../../common/files/inspect-file.js";
import { type PageReply, type PageRequest, readPage } from "../../common/files/read-page.js";
import { Transfer } from "../../common/task.js";

export { makeFolder, replaceContent } from "./change-file.js";

export interface PagesTask {
  requests: PageRequest[];
  /** Shared memory that the main thread sets to 1 to stop the task. */
  cancelled?: Int32Array;
}

export function readPages({ requests, cancelled }: PagesTask): Transfer<(PageReply | { error: Failure })[]> {
  const stopIfCancelled = (): void => {
    if (cancelled && Atomics.load(cancelled, 0)) throw new TalariaError("cancelled", "The read was cancelled");
  };
  const buffers: ArrayBuffer[] = [];
  const replies = requests.map((request) => {
    try {
      const reply = readPage(request, stopIfCancelled);
      buffers.push(reply.page.bytes.buffer);
      return reply;
    } catch (error) {
      return { error: toFailure(error) };
    }
  });
  return new Transfer(replies, buffers);
}

export function inspectFile(request: InspectRequest): Transfer<Inspection> {
  const inspection = inspect(request);
  return new Transfer(inspection, [inspection.bytes.buffer]);
}
