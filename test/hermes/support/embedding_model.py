import functools
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@functools.cache
def model_folder():
    """The real model's folder, for `talaria.model.path`. Skips the test with no network, except in CI."""
    fetch = subprocess.run(
        ["node", ROOT / "dist/main/hosts/cli/main.js", "model", "fetch", "--json"],
        env={**os.environ, "TALARIA_CACHE_DIR": str(ROOT / ".cache")},
        capture_output=True,
        text=True,
        check=False,
    )
    if fetch.returncode != 0:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(fetch.stderr)
    return json.loads(fetch.stdout)["folder"]
