"""What the user's login scripts give a command. Hermes runs them once for each environment that it makes."""

from typing import Any

from ... import profile, switches
from ...seams import shell as seams
from . import stock
from .sessions import Changes

_LOGINS = "_talaria_logins"
_PRINT_DEFINITIONS = "declare -f; alias -p; echo 'shopt -s expand_aliases'"


class Login:
    def __init__(self, environment: Any) -> None:
        """Reads an environment that has just been made, so that it holds nothing of any conversation."""
        given = seams.RUN_ENV.get()(environment.env)
        result, _, exports = stock.run(environment, {}, "", _PRINT_DEFINITIONS, rewrite_compound_background=False)
        self.complete = exports is not None
        self.bash: str = seams.FIND_BASH.get()()
        self.exports: Changes = stock.changes_between(given, exports or given)
        self._definitions: str = result["output"] if self.complete else ""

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
    return logins[home] if logins[home].complete else logins.pop(home)
