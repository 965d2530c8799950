import protobuf from "protobufjs/minimal.js";

/** Field numbers of ONNX's schema, onnx.proto. */
const MODEL = { irVersion: 1, graph: 7, opset: 8 };
const OPSET = { version: 2 };
const GRAPH = { node: 1, initializer: 5, input: 11, output: 12 };
const NODE = { input: 1, output: 2, opType: 4, attribute: 5 };
const ATTRIBUTE = { name: 1, integer: 3, type: 20 };
const VALUE = { name: 1, type: 2, tensorType: 1, elementType: 1 };
const TENSOR = { rawData: 9, externalData: 13, dataLocation: 14 };
const ENTRY = { key: 1, value: 2 };
const ENUMS = { external: 1, float: 1, int64: 7, integerAttribute: 2 };
const LENGTH_DELIMITED = 2;
/** Smaller tensors stay in the graph: they include the shapes that the runtime reads while it loads. */
const MIN_EXTERNAL_BYTES = 4096;

export const WEIGHTS_NAME = "weights";

/** A field that holds a whole number, a text, or bytes such as other fields. */
function field(number: number, ...content: [number | string] | Uint8Array[]): Uint8Array {
  const writer = protobuf.Writer.create();
  const [first] = content;
  if (typeof first === "number")
    return writer
      .uint32(number << 3)
      .uint32(first)
      .finish();
  const bytes = typeof first === "string" ? Buffer.from(first) : Buffer.concat(content as Uint8Array[]);
  return writer
    .uint32((number << 3) | LENGTH_DELIMITED)
    .bytes(bytes)
    .finish();
}

/** The message with each of its fields `number` replaced. Every other field keeps its bytes. */
function rewrite(message: Uint8Array, number: number, replace: (content: Uint8Array) => Uint8Array): Uint8Array {
  const reader = protobuf.Reader.create(message);
  const parts: Uint8Array[] = [];
  while (reader.pos < reader.len) {
    const start = reader.pos;
    const tag = reader.uint32();
    const isWanted = tag === ((number << 3) | LENGTH_DELIMITED);
    parts.push(isWanted ? replace(reader.bytes()) : message.subarray(start, reader.skipType(tag & 7).pos));
  }
  return Buffer.concat(parts);
}

/**
 * An ONNX file's graph, whose tensors point into that file as the external data `WEIGHTS_NAME`. Given the file itself,
 * the runtime would copy it, parse the copy and then copy each tensor, in a heap that never shrinks.
 */
export function graphOf(file: Uint8Array): Uint8Array {
  const pointTo = (data: Uint8Array): Uint8Array => {
    if (data.length < MIN_EXTERNAL_BYTES) return field(TENSOR.rawData, data);
    const place = { location: WEIGHTS_NAME, offset: data.byteOffset - file.byteOffset, length: data.length };
    const entries = Object.entries(place).map(([key, value]) =>
      field(TENSOR.externalData, field(ENTRY.key, key), field(ENTRY.value, String(value))),
    );
    return Buffer.concat([...entries, field(TENSOR.dataLocation, ENUMS.external)]);
  };
  const inTensor = (tensor: Uint8Array): Uint8Array =>
    field(GRAPH.initializer, rewrite(tensor, TENSOR.rawData, pointTo));
  return rewrite(file, MODEL.graph, (graph) => field(MODEL.graph, rewrite(graph, GRAPH.initializer, inTensor)));
}

/** A model that does nothing but cast the int64 tensor `from` to floats. */
export function castModel(): Uint8Array {
  const tensor = (name: string, type: number): Uint8Array[] => [
    field(VALUE.name, name),
    field(VALUE.type, field(VALUE.tensorType, field(VALUE.elementType, type))),
  ];
  const target = [
    field(ATTRIBUTE.name, "to"),
    field(ATTRIBUTE.integer, ENUMS.float),
    field(ATTRIBUTE.type, ENUMS.integerAttribute),
  ];
  const node = [
    field(NODE.input, "from"),
    field(NODE.output, "to"),
    field(NODE.opType, "Cast"),
    field(NODE.attribute, ...target),
  ];
  const graph = [
    field(GRAPH.node, ...node),
    field(GRAPH.input, ...tensor("from", ENUMS.int64)),
    field(GRAPH.output, ...tensor("to", ENUMS.float)),
  ];
  return Buffer.concat([
    field(MODEL.irVersion, 7),
    field(MODEL.opset, field(OPSET.version, 13)),
    field(MODEL.graph, ...graph),
  ]);
}
