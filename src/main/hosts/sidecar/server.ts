import type { Readable, Writable } from "node:stream";
import { TalariaError, toFailure } from "../../../common/errors.js";
import { packageVersion } from "../../../common/package.js";
import { hermesProfile } from "../../config.js";
import { Engine } from "../../engine.js";
import { Kind } from "./generated/kind.js";
import { METHODS } from "./methods/table.js";
import { encodeFrame, FrameReader, type Message } from "./wire.js";

const PULSE_MS = 500;
const MAX_OPEN_REQUESTS = 4096;

/** Answers one Hermes process, with an engine for each of its profiles. They share the first one's threads. */
export class Server {
  readonly #first: Engine;
  readonly #engines = new Map<string, Engine>();
  readonly #open = new Map<number, AbortController>();
  #pulse: NodeJS.Timeout | undefined;

  constructor(
    hermesHome: string,
    private readonly output: Writable,
  ) {
    this.#first = new Engine(hermesProfile(hermesHome));
    this.#engines.set(hermesHome, this.#first);
  }

  /** Resolves when the input has ended and the engines are closed. */
  async serve(input: Readable): Promise<void> {
    this.#first.context.pool.start();
    this.#send({ id: 0, kind: Kind.Hello, fields: { version: packageVersion() } });
    const reader = new FrameReader();
    try {
      await new Promise((resolve, reject) => {
        this.output.on("error", resolve);
        input.on("close", resolve).on("error", reject);
        input.on("data", (chunk: Buffer) => {
          try {
            for (const message of reader.push(chunk)) this.#receive(message);
          } catch (error) {
            input.destroy(error as Error);
          }
        });
      });
    } finally {
      for (const request of this.#open.values()) request.abort();
      for (const engine of [...this.#engines.values()].reverse()) await engine.close();
    }
  }

  #receive(message: Message): void {
    if (message.kind === Kind.Cancel) this.#open.get(message.id)?.abort();
    else void this.#answer(message);
  }

  async #answer({ id, kind, method = "", home = "", fields, body = new Uint8Array() }: Message): Promise<void> {
    const reply = (replyKind: Kind, content: Partial<Message> | undefined): void => {
      if (kind === Kind.Request) this.#send({ id, kind: replyKind, ...content });
    };
    const cancel = new AbortController();
    this.#open.set(id, cancel);
    this.#pulse ??= setInterval(() => this.#beat(), PULSE_MS).unref();
    try {
      const run = METHODS.get(method);
      if (!run) throw new TalariaError("declined", `The engine has no method "${method}"`);
      if (this.#open.size > MAX_OPEN_REQUESTS) throw new TalariaError("busy", "Too many requests are open");
      const request = { engine: this.#engineOf(home), body, signal: cancel.signal };
      reply(Kind.Result, await run(fields as never, request));
    } catch (error) {
      reply(Kind.Failure, { fields: toFailure(error) });
    } finally {
      this.#open.delete(id);
    }
  }

  #engineOf(hermesHome: string): Engine {
    if (hermesHome === "") return this.#first;
    const engine = this.#engines.get(hermesHome) ?? new Engine(hermesProfile(hermesHome), this.#first);
    this.#engines.set(hermesHome, engine);
    return engine;
  }

  #beat(): void {
    this.#send({ id: 0, kind: Kind.Pulse });
    if (this.#open.size > 0) return;
    clearInterval(this.#pulse);
    this.#pulse = undefined;
  }

  #send(message: Message): void {
    this.output.write(encodeFrame(message));
  }
}
