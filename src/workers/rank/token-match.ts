import { bitCount } from "../../common/bit-count.js";
import { type Encoding, signRowBytes } from "../../common/rank.js";

function toWords(signs: Uint8Array): Int32Array {
  return new Int32Array(new Uint8Array(signs).buffer);
}

/** The share of signs in which two vectors differ estimates the angle between them. */
function bestCosine(token: Int32Array, text: Int32Array): number {
  const bits = token.length * 32;
  let fewest = bits / 2;
  for (let start = 0; start < text.length; start += token.length) {
    let differing = 0;
    for (let word = 0; word < token.length; word++) {
      differing += bitCount((token[word] as number) ^ (text[start + word] as number));
    }
    fewest = Math.min(fewest, differing);
  }
  return Math.cos((Math.PI * fewest) / bits);
}

/** For each text, how well its tokens meet the query's. A token counts by how much it tells the texts apart. */
export function matchTokens(query: Encoding, texts: Uint8Array[]): number[] {
  const width = signRowBytes(query.vector) / 4;
  const [tokens, rows] = [toWords(query.tokenSigns), texts.map(toWords)];
  let totals = rows.map(() => 0);
  let totalWeight = 0;
  for (let start = 0; start < tokens.length; start += width) {
    const cosines = rows.map((row) => bestCosine(tokens.subarray(start, start + width), row));
    const mean = cosines.reduce((sum, cosine) => sum + cosine, 0) / rows.length;
    const spread = Math.hypot(...cosines.map((cosine) => cosine - mean));
    totals = totals.map((total, position) => total + spread * (cosines[position] as number));
    totalWeight += spread;
  }
  return totals.map((total) => total / (totalWeight || 1));
}
