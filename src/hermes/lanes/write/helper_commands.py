"""The shell commands that Hermes's write and patch issue, each with what it would print and its exit status.

A command is answered only if all of it matches. An answer of None leaves it to the shell.
"""

import base64
import hashlib
import re
from collections.abc import Callable

from .files import Files

Answer = tuple[str, int] | None

_PATH = r"""(?P<path>'(?:[^'\0]|'"'"')+')"""
_QUIET = " 2>/dev/null"


def _text(content: bytes) -> str:
    return content.decode(errors="replace")


def _print_content(files: Files, path: str, command: re.Match[str]) -> Answer:
    content = files.content(path, int(command["count"]) if command["count"] else None)
    if content is None:
        return ("", 1) if command["quiet"] else None
    return _text(content), 0


def _print_size(files: Files, path: str, _: re.Match[str]) -> Answer:
    size = files.size(path)
    return None if size is None else (f"{size}\n", 0)


def _make_folder(files: Files, path: str, _: re.Match[str]) -> Answer:
    files.make_folder(path)
    return "", 0


def _print_hash(files: Files, path: str, command: re.Match[str]) -> Answer:
    content = files.content(path)
    name = _unquoted(command["path"])
    # sha256sum escapes other names.
    if content is None or "\\" in name or not name.isprintable():
        return None
    return f"{hashlib.sha256(content).hexdigest()}  {name}\n", 0


def _print_mark_and_content(files: Files, path: str, command: re.Match[str]) -> Answer:
    content = files.content(path, None if command["whole"] else int(command["count"] or 3))
    if content is None:
        return f"{command['missing']}\n", 0
    mark = base64.encodebytes(content[:3]).decode()
    return f"{mark}{command['divider']}\n{_text(content) if command['whole'] or command['count'] else ''}", 0


_FORMS = (
    (rf"(?:cat|head -c (?P<count>\d+)) {_PATH}(?P<quiet>{_QUIET})?", _print_content),
    (rf"wc -c < {_PATH}{_QUIET}", _print_size),
    (rf"mkdir -p {_PATH}", _make_folder),
    # These two are of Hermes 0.21 and later.
    (rf"sha256sum {_PATH}{_QUIET}", _print_hash),
    (
        rf"if \[ -f {_PATH} \]; then head -c 3 (?P=path){_QUIET} \| base64{_QUIET}; echo (?P<divider>\w+); "
        rf"(?::|(?:(?P<whole>cat)|head -c (?P<count>[1-9]\d+)) (?P=path){_QUIET}); else echo (?P<missing>\w+); fi",
        _print_mark_and_content,
    ),
)
_ANSWERERS = [(re.compile(form), answerer) for form, answerer in _FORMS]


def _unquoted(word: str) -> str:
    return word[1:-1].replace("'\"'\"'", "'")


def answer(command: str, files: Files, locate: Callable[[str], str | None]) -> Answer:
    for form, answerer in _ANSWERERS:
        if match := form.fullmatch(command):
            path = locate(_unquoted(match["path"]))
            return None if path is None else answerer(files, path, match)
    return None
