// Made-up inputs. Each is a function of its number, so every run meets the same ones.
import { createHash } from "node:crypto";
import { tool } from "../../test/support/tool-catalog.js";

const words = (list: string) => list.split(" ");
const THINGS = words(
  "invoice greenhouse ferry telescope payroll kiln beehive warehouse turbine manuscript vineyard elevator passport " +
    "bakery reservoir locomotive orchestra vaccine quarry lighthouse mortgage stadium glacier pharmacy tractor " +
    "scholarship submarine carpet volcano auction canteen windmill harbour sculpture postcard chimney saddle dam",
);
const ASPECTS = words("budget inspection supplier permit timetable inventory warranty photograph complaint contract");
const ACTIONS = words("archive approve duplicate translate publish");
const PLACES = words("Lisbon Nairobi Osaka Quito Tallinn Perth Halifax Pune Bergen Accra Cusco");

export const many = <Item>(count: number, make: (at: number) => Item) =>
  Array.from({ length: count }, (_, at) => make(at));
export const cycle = <Item>(items: readonly Item[], at: number) => items[at % items.length] as Item;
export const counted = (count: number, what: string) => `${count.toLocaleString("en")} ${what}`;

/** A word of no language, which is `seed`'s alone. */
export function nonce(seed: string | number): string {
  const bytes = [...createHash("sha256").update(String(seed)).digest().subarray(0, 5)];
  return bytes.map((byte) => cycle([..."bdfgklmnprstvz"], byte) + cycle([..."aeiou"], byte >> 4)).join("");
}

const subject = (at: number) => `${cycle(THINGS, at)} ${cycle(ASPECTS, Math.floor(at / THINGS.length))}`;

export function fact(at: number) {
  const about = `${subject(at)} of project ${nonce(at)}`;
  const text = `The ${about} is kept at the ${cycle(PLACES, at)} office, in cabinet ${1 + (at % 97)}.`;
  return { id: `fact-${at}`, text, question: `Where is the ${about} kept?` };
}

export const rule = (at: number) => `Always mention ${nonce(`rule ${at}`)} when a ${subject(at)} comes up`;

export function service(at: number) {
  const action = cycle(ACTIONS, at + Math.floor(at / (THINGS.length * ASPECTS.length)));
  const edition = Math.floor(at / (THINGS.length * ASPECTS.length * ACTIONS.length));
  const name = `${action}_${subject(at).replace(" ", "_")}${edition || ""}`;
  const description = `Use this to ${action} one ${subject(at)}. It gives the record's state and who changed it last.`;
  return {
    name,
    schema: tool(name, description, `${cycle(THINGS, at)}_desk`, ["record", "reason", "notify"]),
    request: `Could you ${action} the ${subject(at)} from ${cycle(PLACES, at)}?`,
  };
}
