"""What the user's login scripts give a command. Hermes runs them once for each environment that it makes."""

from typing import Any

from ... import profile, switches
from ...seams import shell as seams
from . import stock
from .sessions import Changes

_LOGINS = "_talaria_logins"
# A login script may print too.
_MARK = "\0definitions\0"
_PRINT_DEFINITIONS = r"printf '\0definitions\0'; declare -f; alias -p; echo 'shopt -s expand_aliases'"


class Login:
    def __init__(self, environment: Any) -> None:
        """Reads an environment that has just been made, so that it holds nothing of any conversation."""
        given = seams.RUN_ENV.get()(environment.env)
        try:
            ran = stock.run(environment, {}, "", _PRINT_DEFINITIONS, rewrite_compound_background=False)
        except Exception:
            # Hermes makes the environment even so, and reports the cause with each command.
            ran = stock.Ran({"output": "", "returncode": 1}, "", None, None)
        self.interrupted: bool = ran.result["returncode"] == seams.INTERRUPTED
        self.bash: str = seams.FIND_BASH.get()()
        self.exports: Changes = stock.changes_between(given, ran.exports or given)
        self._definitions: str = ran.result["output"].partition(_MARK)[2]
        plain = ran.exports is not None and getattr(ran.process, "args", [])[:1] == [self.bash]
        self._plain_launcher = seams.RUN_BASH.get() if plain else None

    def can_be_repeated(self) -> bool:
        """False where a patch has Hermes start something other than bash, such as a sandbox."""
        return seams.RUN_BASH.get() is self._plain_launcher

    def take_definitions(self) -> str:
        """The functions and aliases. Stock gives them to an environment's first command alone."""
        definitions, self._definitions = self._definitions, ""
        return definitions


def init_session(environment: Any) -> None:
    seams.INIT_SESSION.stock(environment)
    if type(environment) is seams.LOCAL_ENVIRONMENT.get() and switches.lane_on("shell"):
        vars(environment)[_LOGINS] = {profile.hermes_home(): Login(environment)}


def of(environment: Any) -> Login:
    """The current profile's login. Stock would give it that of whichever profile came first."""
    logins: dict[str, Login] = vars(environment).setdefault(_LOGINS, {})
    home = profile.hermes_home()
    if home not in logins:
        fresh = seams.LOCAL_ENVIRONMENT.get()(cwd=environment.cwd, env=environment.env)
        logins[home] = vars(fresh)[_LOGINS][home]
        fresh.cleanup()
    # One that was interrupted is tried again for the next command.
    return logins.pop(home) if logins[home].interrupted else logins[home]
