export const NEWLINE = 0x0a;

// Each byte of a sum counts one byte lane, and the top one must stay clear of the sign bit.
const WORDS_PER_SUM = 127;

/** Counts four bytes at a step, which is several times faster than `indexOf` on lines of ordinary length. */
export function countNewlines(bytes: Uint8Array): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const wordsEnd = bytes.length & ~3;
  let count = 0;
  let at = 0;
  while (at < wordsEnd) {
    let sum = 0;
    for (const end = Math.min(wordsEnd, at + 4 * WORDS_PER_SUM); at < end; at += 4) {
      const zeroAtNewline = view.getInt32(at, true) ^ 0x0a0a0a0a;
      sum = (sum + ((~(((zeroAtNewline & 0x7f7f7f7f) + 0x7f7f7f7f) | zeroAtNewline) >>> 7) & 0x01010101)) | 0;
    }
    count += (sum & 0xff) + ((sum >>> 8) & 0xff) + ((sum >>> 16) & 0xff) + (sum >>> 24);
  }
  for (; at < bytes.length; at++) if (bytes[at] === NEWLINE) count++;
  return count;
}
