import { type Failure, toFailure } from "../../common/errors.js";
import { Transfer } from "../../common/task.js";
import { type PageReply, type PageRequest, readPage } from "./read-page.js";

export { inspectFile, makeFolder, replaceContent } from "./whole-file.js";

export interface PagesTask {
  requests: PageRequest[];
  /** Shared memory that the main thread sets to 1 to stop the task. */
  cancelled?: Int32Array;
}

export function readPages({ requests, cancelled }: PagesTask): Transfer<(PageReply | { error: Failure })[]> {
  const buffers: ArrayBuffer[] = [];
  const replies = requests.map((request) => {
    try {
      const reply = readPage(request, cancelled);
      buffers.push(reply.page.bytes.buffer);
      return reply;
    } catch (error) {
      return { error: toFailure(error) };
    }
  });
  return new Transfer(replies, buffers);
}
