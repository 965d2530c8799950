export type Value = string | number | bigint | Buffer | null;

// libsql cuts a text at its first NUL, and UTF-8 has no form for half a surrogate pair. Both are stored as this
// noncharacter and four hex digits.
const ESCAPE = "\uffff";

export function toStored(value: Value): Value {
  if (typeof value !== "string") {
    // libsql aborts the process on a type that it does not know.
    if (value === null || typeof value === "number" || typeof value === "bigint" || Buffer.isBuffer(value))
      return value;
    throw new TypeError(`A value of type ${typeof value} cannot be stored`);
  }
  return value.replace(/[\0\uffff\p{Cs}]/gu, (unit) => ESCAPE + unit.charCodeAt(0).toString(16).padStart(4, "0"));
}

/** Gives a row's texts back as they were written, and its blobs as Buffers that start their own memory. */
export function restoreRow(row: Record<string, unknown>): void {
  for (const column in row) {
    const value = row[column];
    if (value instanceof ArrayBuffer) row[column] = Buffer.from(value);
    else if (typeof value === "string" && value.includes(ESCAPE)) {
      row[column] = value.replace(/\uffff([\da-f]{4})/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
    }
  }
}
