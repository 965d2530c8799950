import { FIND } from "./find.js";
import type { Refusal, Rule } from "./rule.js";
import { SED } from "./sed.js";
import type { Argument } from "./words.js";

/** The rule of a program that has no way to write, with one use of it. */
function harmless(flags: string, example: string): Rule {
  const [program] = example.split(" ");
  return { flags, harmless: true, admits: [example], refuses: [`${program} --unlisted`, `${example} >f`] };
}

function refusalOfTest(args: Argument[]): Refusal {
  const shape = args.map(({ text, expands }) => (expands ? "?" : /^(-.+|!|!?=)$/.test(text) ? text : "x")).join(" ");
  return /^(! )?(-[edfLhrwxsnz] x|x !?= x)$/.test(shape) ? undefined : "only tests of one file or string are known";
}

const GREP = harmless(
  `-# -EFGPiyvwxcLloqsbHhnTZzaIrRU -efmABCdD= --extended-regexp --fixed-strings --basic-regexp --perl-regexp --regexp=
   --file= --ignore-case --invert-match --word-regexp --line-regexp --count --color[=] --colour[=] --files-with-matches
   --files-without-match --max-count= --only-matching --quiet --silent --no-messages --byte-offset --with-filename
   --no-filename --line-number --null --null-data --after-context= --before-context= --context= --text --binary-files=
   --include= --exclude= --exclude-dir= --recursive --dereference-recursive --line-buffered --no-group-separator`,
  "grep -rn -A 3 --include=*.ts -e '->' *",
);
const CHECKSUM = "-bctwz --check --tag --quiet --status --binary";

const FILE_READERS: Record<string, Rule> = {
  cat: harmless("-AbeEnstTuv --number --number-nonblank --show-all --show-ends --squeeze-blank", "cat -n a *.txt"),
  head: harmless("-# -qvz -nc= --lines= --bytes= --quiet --verbose", "head -n -2 a"),
  tail: { ...harmless("-# -qvzr -nc= --lines= --bytes= --quiet", "tail -n +2 a"), refuses: ["tail -f a", "tail -F a"] },
  nl: harmless("-p -bdfhilnsvw= --body-numbering= --number-width=", "nl -ba a"),
  wc: harmless("-clmwL --bytes --chars --lines --words --max-line-length", "wc -l src/*.{ts,js}"),
  tac: harmless("-br -s=", "tac a"),
  rev: harmless("", "rev a"),
  cut: harmless("-nsz -bcdf= --bytes= --characters= --delimiter= --fields= --complement", "cut -d: -f1 a"),
  tr: harmless("-cCdst --delete --squeeze-repeats --complement", "tr -d '\\r' <a"),
  paste: harmless("-sz -d= --serial --delimiters=", "paste -sd, a"),
  join: harmless("-i -aejotv12=", "join -1 2 a b"),
  comm: harmless("-123i --nocheck-order", "comm -12 a b"),
  cmp: harmless("-bls -in= --silent --quiet", "cmp -s a b"),
  column: harmless("-tnx -cso=", "column -t a"),
  fold: harmless("-# -bs -w=", "fold -w 80 a"),
  expand: harmless("-i -t=", "expand -t 4 a"),
  od: harmless("-abcdfilosxv -w[=] -AjNt=", "od -An -tx1 a"),
  hexdump: harmless("-bcCdovx -ens=", "hexdump -C a"),
  strings: harmless("-# -af -nte=", "strings -n 8 a"),
  md5sum: harmless(CHECKSUM, "md5sum a"),
  sha1sum: harmless(CHECKSUM, "sha1sum a"),
  sha256sum: harmless(CHECKSUM, "sha256sum a"),
  sha512sum: harmless(CHECKSUM, "sha512sum a"),
  cksum: harmless("", "cksum a"),
  grep: GREP,
  egrep: { ...GREP, admits: ["egrep 'a|b' a"] },
  fgrep: { ...GREP, admits: ["fgrep -l a *"] },
  jq: harmless(
    `-rjcnseSaCMR --raw-output --join-output --compact-output --null-input --slurp --raw-input --exit-status --tab
     --sort-keys --monochrome-output --indent= --arg= --argjson=`,
    "jq -r --arg k name '.[$k]' a.json",
  ),
  sed: SED,
  rg: {
    flags: `-isSwxvFPUnNHIlcoqabLup0 -efgtTmABCMjrEd= --regexp= --file= --glob= --iglob= --type= --type-not= --type-add=
      --type-list --ignore-case --smart-case --case-sensitive --word-regexp --line-regexp --invert-match --pcre2
      --fixed-strings --multiline --multiline-dotall --line-number --no-line-number --with-filename --no-filename
      --files --files-with-matches --files-without-match --count --count-matches --only-matching --quiet --text
      --follow --hidden --no-ignore --no-ignore-vcs --no-config --no-messages --max-count= --max-depth= --max-columns=
      --max-columns-preview --max-filesize= --after-context= --before-context= --context= --replace= --color= --heading
      --no-heading --column --vimgrep --json --null --trim --sort= --sortr= --stats --threads= --encoding=`,
    admits: ["rg -n -g '*.ts' 'a|b' src", "rg --files"],
    refuses: ["rg --pre touch a", "rg --pre=touch a", "rg -nz a", "rg --hostname-bin=touch a", "rg a *"],
  },
  sort: {
    flags: `-bdfghiMnRrVcCmsuz -kt= --reverse --numeric-sort --general-numeric-sort --human-numeric-sort --version-sort
      --ignore-case --unique --stable --check[=] --zero-terminated --key= --field-separator=`,
    admits: ["sort -rn -k 2,2 -t: a", "sort -u src/*.ts"],
    refuses: [
      "sort -ro f a",
      "sort a -of",
      "sort --out=f a",
      "sort {-o,f} a",
      "sort $F a",
      "sort *",
      "sort -T d a",
      "sort --compress-program=touch a",
    ],
  },
  uniq: {
    flags: "-cdDiuz -fsw= --count --repeated --unique --ignore-case",
    maxOperands: 1,
    admits: ["uniq -c a", "uniq -f 1"],
    refuses: ["uniq a b", "uniq - b", "uniq a -c", "uniq a*", "uniq a{,b}", "uniq -- a b"],
  },
  diff: {
    flags: `-abBcdiNpqrstuwyEZ -UCxXIW= --brief --recursive --new-file --unified[=] --context[=] --side-by-side --text
      --suppress-common-lines --ignore-case --ignore-all-space --ignore-space-change --ignore-blank-lines --exclude=
      --strip-trailing-cr --report-identical-files --color[=] --label= --width=`,
    admits: ["diff -ru a b"],
    refuses: ["diff -l a b", "diff a <(cat b)"],
  },
};

const FOLDER_READERS: Record<string, Rule> = {
  ls: harmless(
    `-1aAbBcCdfFgGhHiklLmnNopqQrRsStuUvxX -Iw= --all --almost-all --color[=] --directory --classify --human-readable
     --recursive --reverse --inode --size --full-time --group-directories-first --sort= --time= --time-style= --ignore=`,
    "ls -la ~ src/*",
  ),
  find: FIND,
  tree: {
    flags: "-adfiFhpsugDrtCnJ -LIP: --dirsfirst --noreport --prune --gitignore --du --filelimit= --charset=",
    admits: ["tree -aL 2 -I node_modules"],
    refuses: ["tree -o f", "tree -Lo 1 f", "tree -R -L 1 -H ."],
  },
  file: {
    flags: "-bhiILkN --brief --mime --mime-type --mime-encoding --dereference",
    admits: ["file -b --mime-type a"],
    refuses: ["file -C -m m", "file -bC", "file --comp", "file -z a", "file -p a", "file *"],
  },
  stat: harmless("-Lftx -c= --format= --printf= --dereference", "stat -c %s a"),
  du: harmless(
    "-abchkLmsSx -dBt= --all --total --human-readable --summarize --apparent-size --max-depth= --exclude= --time[=]",
    "du -sh *",
  ),
  df: harmless("-ahHiklmPT -Btx= --total --human-readable --output[=]", "df -h ."),
  readlink: harmless("-efmnz --canonicalize", "readlink -f a"),
  realpath: harmless("-emsLPz --relative-to=", "realpath a"),
  basename: harmless("-az -s=", "basename src/a.ts .ts"),
  dirname: harmless("-z", "dirname src/a.ts"),
};

const SYSTEM_READERS: Record<string, Rule> = {
  which: harmless("-a", "which -a git"),
  whoami: harmless("", "whoami"),
  id: harmless("-gGnru", "id -un"),
  groups: harmless("", "groups"),
  uname: harmless("-amnoprsvi", "uname -a"),
  nproc: harmless("--all", "nproc"),
  uptime: harmless("-ps", "uptime"),
  free: harmless("-bkmght", "free -h"),
  ps: harmless("-aAefFHlwx -oOpuUC= --sort= --pid= --ppid= --forest --no-headers", "ps aux"),
  printenv: harmless("-0", "printenv HOME"),
  seq: harmless("-# -w -fs=", "seq -w 1 10"),
  sleep: harmless("", "sleep 0.01"),
  hostname: { flags: "-sIi", maxOperands: 0, admits: ["hostname -s"], refuses: ["hostname box", "hostname -F a"] },
  date: {
    flags: "-uR -I[=] -r= --utc --date= --iso-8601[=] --rfc-3339=",
    maxOperands: 1,
    check: ({ operands: [time] }) => (time && time.text[0] !== "+" ? `${time.source} would set the clock` : undefined),
    admits: ["date -u +%F"],
    refuses: ["date 01010000", "date -s now", "date --set=now"],
  },
};

/** These are part of bash, so no file on the PATH can stand in for them. */
export const BUILTINS: Record<string, Rule> = {
  echo: { grammar: () => undefined, admits: ['echo --- "$HOME" $? *'], refuses: ["echo $((A=1))"] },
  printf: {
    grammar: ([format]) =>
      format && !format.expands && /^(?!-)(?:[^%]|%[-+ #\d.]*[%sbqdfx])*$/.test(format.text)
        ? undefined
        : "the format could set a variable",
    admits: ["printf '%-5s %d\\n' a 1"],
    refuses: ["printf -v PATH .", "printf %n PATH", "printf $F"],
  },
  test: { grammar: refusalOfTest, admits: ["test -f a", "test a != b"], refuses: ["test -v 'a[$(date)]'", "test *"] },
  "[": {
    grammar: (args) => (args.at(-1)?.source === "]" ? refusalOfTest(args.slice(0, -1)) : "the bracket is not closed"),
    admits: ["[ ! -d a ]"],
    refuses: ["[ -v 'a[$(date)]' ]", "[ -f a"],
  },
  command: {
    flags: "-vV",
    check: ({ flags, flagAfterOperand }) =>
      flags.length === 0 || flagAfterOperand ? "it runs its operand" : undefined,
    admits: ["command -v git"],
    refuses: ["command rm a", "command rm -v a", "command -p rm a"],
  },
  type: harmless("-aptP", "type -a git"),
  pwd: harmless("-LP", "pwd -P"),
  true: harmless("", "true"),
  false: harmless("", "false"),
};

export const PROGRAMS: Record<string, Rule> = { ...FILE_READERS, ...FOLDER_READERS, ...SYSTEM_READERS };
