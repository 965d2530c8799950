"""Makes the result of `execute` from the engine's answer, with Hermes's own code for cutting long output."""

from typing import Any

from ...seams import shell as seams
from ...wire import Frame

MAX_WHOLE_BYTES = 256 * 1024 * 1024
_MAX_CHARACTER_BYTES = 4
_FILLER_CHARACTERS = 1 << 20


def bytes_to_keep(bounded: bool) -> dict[str, int]:
    """Enough of the output's start and end for all that Hermes will use of it."""
    if not bounded:
        return {"headBytes": MAX_WHOLE_BYTES, "tailBytes": 0}
    shown = seams.OUTPUT_LIMIT.get()()
    saved = getattr(seams.OUTPUT_COLLECTOR.get(), seams.SAVED_CHARACTERS, 0)
    return {
        "headBytes": (max(shown, saved) + 1) * _MAX_CHARACTER_BYTES,
        "tailBytes": (shown + 1) * _MAX_CHARACTER_BYTES,
    }


def _bounded(answer: Frame, ending: str, note: str, status: int) -> dict[str, Any]:
    saves = seams.SAVING_COLLECTOR.exists()
    collector = (
        seams.SAVING_COLLECTOR.get()(answer, True)
        if saves
        else seams.OUTPUT_COLLECTOR.get()(seams.OUTPUT_LIMIT.get()())
    )
    cut, omitted = answer.fields["headBytes"], answer.fields["omittedCharacters"]
    collector.append(answer.body[:cut].decode(errors="replace"))
    # The collector counts what it drops, so it is given as many characters as the engine left out.
    filler = " " * min(omitted, _FILLER_CHARACTERS)
    for remaining in range(omitted, 0, -_FILLER_CHARACTERS):
        collector.append(filler[:remaining])
    collector.append(answer.body[cut:].decode(errors="replace") + ending)
    output = collector.render(suffix=note)
    return seams.FINISH_RESULT.get()(collector, output, status) if saves else {"output": output, "returncode": status}


def from_answer(answer: Frame, environment: Any, timeout: float, bounded: bool, cwd: str | None) -> dict[str, Any]:
    """`cwd` is where the command ended, if that is known. It becomes the environment's."""
    stopped, status = answer.fields.get("stopped"), answer.fields["exitCode"]
    note = {"timeout": seams.timed_out_note(timeout), "cancelled": seams.INTERRUPTED_NOTE}.get(stopped, "")
    if stopped == "timeout" and not answer.body:
        note = note.lstrip()
    ending = seams.cwd_line(environment, cwd) if cwd else ""
    if bounded and len(answer.body) + len(ending) + len(note) > seams.OUTPUT_LIMIT.get()():
        result = _bounded(answer, ending, note, status)
    elif answer.fields["omittedBytes"]:
        return {"output": f"The command printed more than {MAX_WHOLE_BYTES} bytes, too much to hold", "returncode": 1}
    else:
        result = {"output": answer.body.decode(errors="replace") + ending + note, "returncode": status}
    if cwd:
        seams.TAKE_CWD.get()(environment, result)
    return result
