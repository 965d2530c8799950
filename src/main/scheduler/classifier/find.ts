import { mayExpandToFlag, type Refusal, type Rule } from "./rule.js";
import type { Argument } from "./words.js";

const WITHOUT_VALUE = new Set(
  `( ) ! , -a -and -o -or -not -true -false -print -print0 -ls -prune -quit -depth -daystart -follow -mount -xdev
   -noleaf -empty -readable -writable -executable -nouser -nogroup -ignore_readdir_race`.split(/\s+/),
);
const WITH_VALUE = new Set(
  `-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type -xtype -size -perm
   -maxdepth -mindepth -mtime -atime -ctime -mmin -amin -cmin -newer -anewer -cnewer -newermt -newerat -newerct -used
   -user -group -uid -gid -links -inum -samefile -fstype -printf`.split(/\s+/),
);
const STARTS_EXPRESSION = /^[-(!]/;
// A find that lacks a test may take its value for an action, so only counts and modes may start with a dash.
const LIKE_ACTION = /^-(?!\d|[ugoa]*[-+=])/;

function refusalOfFind(args: Argument[]): Refusal {
  let place: "options" | "paths" | "expression" | "value" = "options";
  for (const argument of args) {
    const { text, expands, source } = argument;
    if (mayExpandToFlag(argument)) return `${source} could expand to an action`;
    if (place === "options" && /^-[HLPE]$/.test(text)) continue;
    if ((place === "options" || place === "paths") && !STARTS_EXPRESSION.test(text)) place = "paths";
    else if (expands) return `${source} could expand to several words`;
    else if (place === "value" ? !LIKE_ACTION.test(text) : WITHOUT_VALUE.has(text)) place = "expression";
    else if (place !== "value" && WITH_VALUE.has(text)) place = "value";
    else return `${source} is not a test that is known to read`;
  }
  return undefined;
}

export const FIND: Rule = {
  grammar: refusalOfFind,
  admits: ["find . -name '*.ts'", "find -L src/* -type f \\( -mtime -2 -o -size +1k \\) -print0", "find -perm -u+x"],
  refuses: [
    "find . -delete",
    "find . -fprint f",
    "find . -fls f",
    "find . -exec cat {} +",
    "find . -ok cat {} \\;",
    "find . -name *.ts",
    "find * -type f",
    "find . -name -name -delete",
  ],
};
