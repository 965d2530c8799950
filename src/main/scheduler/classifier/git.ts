import type { Invocation, Refusal, Rule } from "./rule.js";

const DIFF_FLAGS = `-pusRawbzW -UMCB[=] -SG= --patch --no-patch --raw --stat[=] --numstat --shortstat --dirstat[=]
  --summary --compact-summary --name-only --name-status --unified[=] --color[=] --no-color --color-words[=]
  --color-moved[=] --word-diff[=] --check --binary --full-index --abbrev[=] --find-renames[=] --find-copies[=]
  --no-renames --diff-filter= --relative[=] --text --ignore-all-space --ignore-space-change --ignore-space-at-eol
  --ignore-blank-lines --ignore-cr-at-eol --function-context --minimal --patience --histogram --diff-algorithm=
  --no-prefix --src-prefix= --dst-prefix= --no-ext-diff --no-textconv --ignore-submodules[=] --exit-code --quiet`;

const HISTORY_FLAGS = `-# -iEF -n= --max-count= --skip= --since= --after= --until= --before= --author= --committer=
  --grep= --all-match --invert-grep --regexp-ignore-case --all --branches[=] --tags[=] --remotes[=] --not --merges
  --no-merges --first-parent --ancestry-path --full-history --left-right --cherry-pick --reverse --topo-order
  --date-order --no-walk[=] --parents --oneline --pretty[=] --format[=] --date= --abbrev-commit --graph`;

const LOG_FLAGS = `${DIFF_FLAGS} ${HISTORY_FLAGS} -L= --follow --decorate[=] --no-decorate --source --no-notes
  --simplify-by-decoration`;

const REF_FLAGS = "--contains= --no-contains= --merged= --no-merged= --points-at= --sort= --format= --color[=]";

function refusalOfFormats({ flags }: Invocation): Refusal {
  const signed = flags.some(([name, value]) => /^--(pretty|format|sort)$/.test(name) && /%\W?G|signature/.test(value));
  return signed ? "showing a signature starts gpg" : undefined;
}

/** With operands and no --list, `git branch` and `git tag` create what they name. */
function refusalOfListing(invocation: Invocation): Refusal {
  const lists = invocation.flags[0]?.[0] === "--list" || invocation.flags[0]?.[0] === "-l";
  const [operand] = invocation.operands;
  return operand && !lists ? `${operand.source} would be created` : refusalOfFormats(invocation);
}

/** Flags before the subcommand that change nothing that it starts or writes. `-C` is followed apart. */
export const GIT_OPTIONS = new Set(["--no-pager", "-P", "--no-optional-locks", "--literal-pathspecs"]);

export const GIT_COMMANDS: Record<string, Rule> = {
  "git status": {
    flags: `-sbvz -u[=] --short --branch --long --verbose --porcelain[=] --untracked-files[=] --ignored[=]
      --ignore-submodules[=] --show-stash --no-renames`,
    admits: ["git status", "git -C src --no-pager status -sb -uno ."],
    refuses: ["git -c core.fsmonitor=f status", "git -p status", "git --git-dir=d status", "git status --help"],
  },
  "git diff": {
    flags: `${DIFF_FLAGS} --cached --staged --merge-base`,
    admits: ["git diff", "git diff --stat HEAD~1 -- src/*.ts", "git diff --cached -U5"],
    refuses: ["git diff --output=f", "git diff --output f", "git diff --outp=f", "git diff --ext-diff", "git diff *"],
  },
  "git log": {
    flags: LOG_FLAGS,
    check: refusalOfFormats,
    admits: ["git log --oneline -5", "git log -n 3 -p --format='%h %s' -S needle -- a"],
    refuses: ["git log --output=f", "git log --show-signature", "git log --format=%G?", "git log '--pretty=%GS'"],
  },
  "git show": {
    flags: LOG_FLAGS,
    check: refusalOfFormats,
    admits: ["git show HEAD:a", "git show --stat HEAD@{0}"],
    refuses: ["git show --output=f", "git show --textconv HEAD:a", "git show --remerge-diff"],
  },
  "git rev-list": {
    flags: `${HISTORY_FLAGS} --count --objects --max-parents[=]`,
    check: refusalOfFormats,
    admits: ["git rev-list --count HEAD"],
    refuses: ["git rev-list --output=f HEAD"],
  },
  "git shortlog": {
    flags: `${HISTORY_FLAGS} -sne --summary --numbered --email`,
    check: refusalOfFormats,
    admits: ["git shortlog -sn HEAD"],
    refuses: ["git shortlog --output=f HEAD"],
  },
  "git reflog": {
    flags: "-# -n= --oneline --date= --all",
    maxOperands: 0,
    admits: ["git reflog -5"],
    refuses: ["git reflog expire --all", "git reflog delete HEAD@{0}"],
  },
  "git blame": {
    flags: "-blswnefpt -MC[=] -L= --porcelain --line-porcelain --show-email --date= --since=",
    admits: ["git blame -L 1,2 a"],
    refuses: ["git blame --output=f a"],
  },
  "git grep": {
    flags: `-# -niwvlLcEFPGIhHoqpWzar -efABCm= --line-number --ignore-case --word-regexp --count --files-with-matches
      --name-only --cached --untracked --no-index --heading --break --and --or --not --color[=] --no-color --full-name`,
    admits: ["git grep -n -e needle -- '*.ts'"],
    refuses: ["git grep -Otouch a", "git grep -nO a", "git grep --open-files-in-pager=touch a"],
  },
  "git ls-files": {
    flags: `-cdmoisuztv -x= --cached --deleted --modified --others --ignored --stage --unmerged --directory --eol
      --exclude= --exclude-standard --full-name --error-unmatch`,
    admits: ["git ls-files -mo --exclude-standard"],
    refuses: ["git ls-files --recurse-submodules"],
  },
  "git ls-tree": {
    flags: "-rdtlz --name-only --long --full-tree --full-name --abbrev[=]",
    admits: ["git ls-tree -r --name-only HEAD"],
    refuses: ["git ls-tree $TREE"],
  },
  "git cat-file": {
    flags: "-ptse",
    admits: ["git cat-file -p HEAD^{tree}"],
    refuses: ["git cat-file --textconv HEAD:a", "git cat-file --filters HEAD:a"],
  },
  "git rev-parse": {
    flags: `-q --verify --quiet --short[=] --abbrev-ref[=] --symbolic-full-name --show-toplevel --show-prefix --git-dir
      --git-common-dir --absolute-git-dir --is-inside-work-tree --is-bare-repository --is-shallow-repository`,
    admits: ["git rev-parse --abbrev-ref HEAD"],
    refuses: ["git rev-parse --parseopt"],
  },
  "git merge-base": {
    flags: "-a --all --is-ancestor --fork-point",
    admits: ["git merge-base HEAD HEAD~1"],
    refuses: ["git merge HEAD~1"],
  },
  "git describe": {
    flags: "--tags --all --always --long --contains --exact-match --abbrev[=] --match=",
    admits: ["git describe --tags --always"],
    refuses: ["git describe --dirty", "git describe --broken"],
  },
  "git check-ignore": {
    flags: "-vqn --verbose --no-index",
    admits: ["git check-ignore -v a"],
    refuses: ["git check-ignore --stdin"],
  },
  "git show-ref": {
    flags: "-dq --head --heads --tags --verify --hash[=]",
    admits: ["git show-ref --heads"],
    refuses: ["git update-ref HEAD HEAD~1"],
  },
  "git for-each-ref": {
    flags: `${REF_FLAGS} --count=`,
    check: refusalOfFormats,
    admits: ["git for-each-ref --sort=-committerdate refs/heads"],
    refuses: ["git for-each-ref '--format=%(signature)'"],
  },
  "git branch": {
    flags: `${REF_FLAGS} -arv --list --all --remotes --verbose --show-current --no-color`,
    check: refusalOfListing,
    admits: ["git branch", "git branch -avv", "git branch --list 'fix*'", "git branch --contains HEAD"],
    refuses: ["git branch x", "git branch -v x", "git branch --color x", "git branch -D x", "git branch -l x"],
  },
  "git tag": {
    flags: `${REF_FLAGS} -l -n[=] --list`,
    check: refusalOfListing,
    admits: ["git tag", "git tag -l 'v*'"],
    refuses: ["git tag v1", "git tag --sort=refname v1", "git tag -ld v1", "git tag -v v1"],
  },
  "git remote": {
    flags: "-v --verbose",
    maxOperands: 0,
    admits: ["git remote -v"],
    refuses: ["git remote add o u", "git remote -v update", "git remote show origin"],
  },
  "git remote get-url": {
    flags: "--push --all",
    admits: ["git remote get-url origin"],
    refuses: ["git remote set-url origin u"],
  },
  "git config": {
    flags: "-lz --get --get-all --get-regexp --list --global --local --system --show-origin --show-scope",
    maxOperands: 1,
    check: ({ operands: [key] }) => (key && !key.text.includes(".") ? `${key.source} could be an action` : undefined),
    admits: ["git config --list", "git config user.name", "git config --get core.bare"],
    refuses: ["git config user.name x", "git config --unset user.name", "git config edit", "git config -e"],
  },
  "git stash list": {
    flags: "-# --oneline --stat --date=",
    maxOperands: 0,
    admits: ["git stash list"],
    refuses: ["git stash", "git stash pop", "git stash list -- --output=f"],
  },
  "git worktree list": {
    flags: "-v --porcelain",
    maxOperands: 0,
    admits: ["git worktree list"],
    refuses: ["git worktree add w"],
  },
};
