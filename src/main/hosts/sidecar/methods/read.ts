import type { ReadArgs, ReadOptions } from "../../../../common/read.js";
import type { Methods } from "../method.js";

export const readMethods: Methods = {
  async read({ session, batched, ...args }: ReadArgs & ReadOptions, { engine, signal }) {
    const options: ReadOptions = { signal, session, batched };
    const { bytes, ...fields } = await engine.scheduler.read(args, options);
    return { fields, body: bytes };
  },

  async "file.inspect"(args: unknown, { engine }) {
    const { bytes, ...fields } = await engine.lanes.read.files.inspect(args);
    return { fields, body: bytes };
  },

  async "file.makeFolder"(args: unknown, { engine }) {
    await engine.lanes.read.files.makeFolder(args);
    return undefined;
  },

  async "file.replace"(args: unknown, { engine, body }) {
    return { fields: { fileSize: await engine.lanes.read.files.replace(args, body) } };
  },
};
