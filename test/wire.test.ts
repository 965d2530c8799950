import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { builtFile, packageRoot } from "../src/common/package.js";
import { Kind } from "../src/main/hosts/sidecar/generated/kind.js";
import { encodeFrame, FrameReader, MAX_FRAME_BYTES } from "../src/main/hosts/sidecar/wire.js";
import { scratch } from "./support/scratch.js";

const message = fc.record({
  id: fc.integer({ min: 0, max: 2 ** 32 - 1 }),
  kind: fc.integer({ min: Kind.Hello, max: Kind.Pulse }),
  method: fc.string(),
  home: fc.string({ unit: "grapheme" }),
  fields: fc.dictionary(fc.string(), fc.string({ unit: "binary" }), { noNullPrototype: true }),
  body: fc.uint8Array({ maxLength: 300 }),
});
const decodeAll = (...chunks: Uint8Array[]) => {
  const reader = new FrameReader();
  return chunks.flatMap((chunk) => [...reader.push(Buffer.from(chunk))]);
};

test("frames come out whole wherever the stream is cut", () => {
  const property = fc.property(fc.array(message), fc.integer({ min: 1, max: 400 }), (messages, size) => {
    const stream = Buffer.concat(messages.map(encodeFrame));
    const chunks = Array.from({ length: Math.ceil(stream.length / size) }, (_, n) =>
      stream.subarray(n * size, (n + 1) * size),
    );
    expect(decodeAll(...chunks)).toEqual(messages);
  });
  fc.assert(property, { seed: 1 });
});

test("a damaged frame is decoded from its own bytes or refused with a code", () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 6 });
  const property = fc.property(message, damage, (original, changes) => {
    const bytes = Buffer.from(encodeFrame(original));
    for (const [at, value] of changes) bytes[at % Math.min(bytes.length, 96)] = value;
    try {
      for (const { body } of decodeAll(bytes)) expect(bytes.includes(body as Uint8Array)).toBe(true);
    } catch (error) {
      expect(["invalid_argument", "too_large"]).toContain((error as { code: string }).code);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});

test("Python reads what the engine writes, and the engine reads what Python writes", () => {
  const echo = `
import runpy, sys
wire = runpy.run_path(sys.argv[1])
while frame := wire["read"](sys.stdin.buffer):
    sys.stdout.buffer.write(wire["encode"](frame.id, frame.kind, "m", "h\\u00e9", frame.fields, frame.body))`;
  const messages = fc.sample(message, { seed: 2, numRuns: 300 });
  const args = ["-c", echo, join(packageRoot, "src/hermes/wire.py")];
  const echoed = execFileSync(join(packageRoot, ".venv/bin/python"), args, {
    input: Buffer.concat(messages.map(encodeFrame)),
  });
  expect(decodeAll(echoed)).toEqual(messages.map((sent) => ({ ...sent, method: "m", home: "hé" })));
});

const runSidecar = (input: Uint8Array) =>
  spawnSync(process.execPath, [builtFile("main/hosts/sidecar/main.js")], { input, env: { HERMES_HOME: scratch() } });

test("the sidecar refuses an oversized frame from its prefix alone", () => {
  const prefix = Buffer.alloc(4);
  prefix.writeUInt32LE(MAX_FRAME_BYTES + 1);
  const { status, stderr } = runSidecar(prefix);
  expect([status, String(stderr)]).toEqual([1, `A frame claims ${MAX_FRAME_BYTES + 1} bytes\n`]);
});

test("the sidecar starts nothing for a frame that is cut short, and ends with its input", () => {
  const { status, stdout } = runSidecar(encodeFrame({ id: 1, kind: Kind.Request, method: "settings" }).subarray(0, -1));
  expect(status).toBe(0);
  expect(decodeAll(stdout).map(({ kind }) => kind)).toEqual([Kind.Hello]);
});
