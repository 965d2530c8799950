import type { Invocation, Refusal, Rule } from "./rule.js";

// Seds disagree on a delimiter between brackets, so a bracket expression may not hold one.
const bracket = (end: string): string =>
  String.raw`\[(?:\^\]|\^(?!\])|\]|(?![\]^]))(?:\[:[a-z]+:\]|[^\][\n${end}]|\[(?![:.=]))*\]`;
const pattern = (end: string): string => String.raw`(?:[^\\[\n${end}]|\\.|${bracket(end)})*`;
const substitution = (end: string): string =>
  String.raw`s[${end}]${pattern(end)}[${end}](?:[^\\\n${end}]|\\.)*[${end}][gpiI\d]*`;

const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|/${pattern("/")}/I?)`;
const RANGE = String.raw`(?:${ADDRESS}(?: *, *(?:${ADDRESS}|[+~]\d+))? *(?:! *)?)?`;
const ACTION = ["[pPdDnNgGhHxlq=]", ...[..."/|#,:@"].map(substitution)].join("|");
const NEXT_COMMAND = new RegExp(String.raw`[\s;]*(?:$|\}|${RANGE}(?:\{|(?:${ACTION})(?= *(?:[;}\n]|$))))`, "y");

function onlyPrints(script: string): boolean {
  NEXT_COMMAND.lastIndex = 0;
  while (NEXT_COMMAND.lastIndex < script.length) if (!NEXT_COMMAND.test(script)) return false;
  return true;
}

function refusalOfScripts({ flags, operands: [first], flagAfterOperand }: Invocation): Refusal {
  const scripts = flags.filter(([name]) => name === "-e" || name === "--expression").map(([, script]) => script);
  // BSD sed sees no -e that follows an operand.
  if (first && (scripts.length === 0 || flagAfterOperand)) {
    if (first.expands) return `${first.source} could expand to any script`;
    scripts.push(first.text);
  }
  const unknown = scripts.find((script) => !onlyPrints(script));
  return unknown === undefined ? undefined : `the script ${unknown} is not known only to print`;
}

export const SED: Rule = {
  flags: "-nErsuz -e= --quiet --silent --regexp-extended --null-data --separate --expression=",
  check: refusalOfScripts,
  admits: [
    "sed -n 10,20p a",
    "sed -n '/^def [a-z]/,/^$/p;$=' a",
    "sed -n -e 1p -e '3,+2{p;q}' a",
    "sed 's|a/b|c|g; /x/!d' src/*.ts",
  ],
  refuses: [
    "sed -i s/a/b/ a",
    "sed -ni p a",
    "sed --in-pl p a",
    "sed -n '1w f' a",
    "sed -n 'p;W f' a",
    "sed 's/a/b/w f' a",
    "sed 's/a/date/e' a",
    "sed '1e date' a",
    "sed 's/[/]/p/w f' a",
    "sed -n -e p -e 'w f' a",
    "sed 'w f' -e p",
    "sed -f script a",
  ],
};
