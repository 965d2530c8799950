"""Copies of Hermes's packages with a change in them, to stand before the real ones on PYTHONPATH."""

import ast
import functools
import importlib.metadata
import re
import shutil
import textwrap
from pathlib import Path

# Deadlines that hold on a loaded machine.
PATIENT = {"talaria": {"slim": {"deadline_ms": 60_000}, "guidance": {"deadline_ms": 20_000}}}

_HERMES = importlib.metadata.distribution("hermes-agent")
_SOURCE = Path(_HERMES.locate_file(""))


@functools.cache
def _modules():
    return {str(file): file.read_text() for file in _HERMES.files if file.suffix == ".py" and file.parts[0] != ".."}


def _edit(folder, file, change):
    package = Path(file).parts[0]
    if not (folder / package).exists():
        copy = shutil.copytree if (_SOURCE / package).is_dir() else shutil.copy
        copy(_SOURCE / package, folder / package)
    (folder / file).touch()
    (folder / file).write_text(change((folder / file).read_text()))


def renamed(name):
    def apply(folder):
        for file in (file for file, text in _modules().items() if name in text):
            _edit(folder, file, lambda text: re.sub(rf"\b{name}\b", f"{name}_v2", text))

    return apply


def with_parameter(file, function):
    def change(text):
        tree = ast.parse(text)
        (found,) = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and node.name == function)
        found.args.kwonlyargs.append(ast.arg("novel"))
        found.args.kw_defaults.append(ast.Constant(None))
        return ast.unparse(tree)

    return lambda folder: _edit(folder, file, change)


def with_step(file, function, step):
    """`step` runs after each call of the function, and may use `args` and set `result`."""
    wrapper = f"""
        def _with_step(stock):
            @__import__("functools").wraps(stock)
            def changed(*args, **options):
                result = stock(*args, **options)
                {step}
                return result
            return changed
        {function} = _with_step({function})
    """
    return with_code(file, wrapper)


def with_code(file, code):
    return lambda folder: _edit(folder, file, lambda text: f"{text}\n{textwrap.dedent(code)}")


def start_changed(start, home, *changes):
    folder = home.user / "changed-hermes"
    folder.mkdir()
    for change in changes:
        change(folder)
    home.env["PYTHONPATH"] = f"{folder}:{home.env['PYTHONPATH']}"
    return start(home)
