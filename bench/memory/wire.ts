import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { printTable } from "../support/compare.js";
import { startHermes } from "../support/hermes.js";
import type { Note, Question } from "./data.js";

const FILE_CHARS = 20_000;
const TURNS = 10;

const CONVERSE = `
folder = hermes.home.path / "memories"
folder.mkdir(exist_ok=True)
(folder / "MEMORY.md").write_text(text)
if settles:
    hermes.run("plugin('sidecar').call('settled')")
result = []
for prompt in prompts:
    hermes.turn(prompt, session)
    result.append("\\n".join(message["content"] for message in model.requests[-1]["messages"]))`;

/** A request's memory tokens are those that it has beyond the same request with an empty MEMORY.md. */
export async function benchWire(modelFolder: string, notes: Note[], questions: Question[]): Promise<void> {
  const readJson = (name: string) => JSON.parse(readFileSync(join(modelFolder, name), "utf8"));
  const tokenizer = new Tokenizer(readJson("tokenizer.json"), readJson("tokenizer_config.json"));
  let chars = 0;
  const inFile = notes.filter(({ text }) => {
    chars += text.length + 3;
    return chars <= FILE_CHARS;
  });
  const answerable = questions.filter(({ needs }) => inFile.some(({ id }) => needs.includes(id)));
  const prompts = answerable.slice(0, TURNS).map(({ prompt }) => prompt);

  async function memoryTokens(plugin: boolean): Promise<number[]> {
    const memory = { memory_char_limit: FILE_CHARS, nudge_interval: 0 };
    // Tool schemas that slimming adds to a message would be counted too.
    const talaria = { model: { path: modelFolder }, slim: { enabled: false } };
    const hermes = await startHermes({ plugin, config: { memory, talaria } });
    const converse = async (session: string, text: string) => {
      const requests = await hermes.outside<string[]>(CONVERSE, { session, text, prompts, settles: plugin });
      return requests.map((request) => tokenizer.encode(request).ids.length);
    };
    const empty = await converse("empty", "");
    const full = await converse("full", inFile.map(({ text }) => text).join("\n§\n"));
    await hermes.close();
    return full.map((tokens, turn) => tokens - (empty[turn] as number));
  }

  const [stock, talaria] = [await memoryTokens(false), await memoryTokens(true)];
  const rows = [1, 5, TURNS].map((turn) => {
    const [before = 0, after = 0] = [stock[turn - 1], talaria[turn - 1]];
    return {
      Turn: turn,
      Stock: before,
      Talaria: after,
      Share: `${((100 * after) / before).toFixed(1)}%`,
      Target: "10%",
    };
  });
  printTable(`Memory tokens in a request, with a ${FILE_CHARS.toLocaleString("en")}-character MEMORY.md`, rows);
}
