// A file's filter is a power of two of 32-bit words. Each run of four bytes in the file sets two bits of one word.
// ASCII letters are folded to lower case, so one filter serves searches with and without regard to case.

export const GRAM_BYTES = 4;

const FOLDED = Uint8Array.from({ length: 256 }, (_, byte) => (byte >= 65 && byte <= 90 ? byte + 32 : byte));

/** The last four bytes, after one more. */
export function roll(gram: number, byte: number): number {
  return (gram << 8) | (FOLDED[byte] as number);
}

/** The low bits choose the word, so halving a filter is an OR of its two halves. */
export function hashGram(gram: number): number {
  const product = Math.imul(gram, 0x9e3779b1);
  return product ^ (product >>> 15);
}

export function bitsOf(hash: number): number {
  return (1 << (hash >>> 27)) | (1 << (hash >>> 22));
}

export function gramHashes(text: string): number[] {
  let gram = 0;
  const hashes = Array.from(Buffer.from(text), (byte) => {
    gram = roll(gram, byte);
    return hashGram(gram);
  });
  return hashes.slice(GRAM_BYTES - 1);
}
