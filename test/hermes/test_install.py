import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import hermes_constants
import pytest
from support.hermes import ROOT
from support.model import call

HERMES_SOURCE = Path(hermes_constants.__file__).parent


def hash_of_hermes():
    files = [
        file for part in ("agent", "tools", "hermes_cli", "gateway") for file in (HERMES_SOURCE / part).rglob("*.py")
    ]
    return hashlib.sha256(
        b"".join(file.read_bytes() for file in sorted([*files, *HERMES_SOURCE.glob("*.py")]))
    ).digest()


def faults(result):
    return {check["name"]: check for check in json.loads(result.stdout)["checks"] if check["state"] == "fault"}


def test_install_doctor_and_uninstall(make_home):
    home = make_home(plugin=False)
    config = home.path / "config.yaml"
    original = "# Mine.\n" + config.read_text() + "zeta:   1  # last\n"
    config.write_text(original)
    before = hash_of_hermes()

    missing = home.talaria("doctor", "--json")
    assert missing.returncode == 1 and "talaria install" in faults(missing)["plugin"]["mend"]

    for _ in range(2):
        installed = home.talaria("install", "--no-model", "--link", "--json")
        assert json.loads(installed.stdout)["faults"] == []
        assert config.read_text() == original.replace("enabled: []", "enabled: [talaria]")
    assert hash_of_hermes() == before

    healthy = home.command("hermes", "talaria", "doctor", "--smoke", "--json")
    assert (healthy.returncode, faults(healthy)) == (0, {})
    assert all(f"by the {lane} lane" in healthy.stdout for lane in ("read", "search", "shell"))
    assert "uninstall" in home.command("hermes", "talaria", "--help").stdout
    assert home.command("hermes", "talaria", "nonsense").returncode == 2

    home.talaria("memory", "add", "Only the store holds this").check_returncode()
    removed = home.talaria("uninstall")
    assert "memory export" in removed.stdout and str(home.path / "talaria") in removed.stdout
    assert config.read_text() == original
    assert list((home.path / "plugins").iterdir()) == []
    assert "Only the store" in home.talaria("memory", "list").stdout


def test_a_broken_config_stops_the_install_and_stays(make_home):
    home = make_home(plugin=False)
    (home.path / "config.yaml").write_text("a: [1\nb: 2\n")
    result = home.talaria("install", "--no-model", "--link")
    assert result.returncode == 1 and "config.yaml" in result.stderr and "line" in result.stderr
    assert (home.path / "config.yaml").read_text() == "a: [1\nb: 2\n"
    assert not (home.path / "plugins/talaria").exists()


def test_doctor_names_a_mistyped_setting(make_home):
    result = make_home(config={"talaria": {"slim": {"topk": 3}}}).talaria("doctor", "--json")
    assert result.returncode == 1 and '"top_k"' in faults(result)["settings"]["detail"]


def copy_of_checkout(folder):
    """A repository of the checkout's files as they are now, committed or not."""
    listed = subprocess.check_output(["git", "ls-files", "-coz", "--exclude-standard"], cwd=ROOT, text=True)
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for args in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "Copy"]):
        subprocess.run(["git", *args], cwd=folder, check=True)
    return folder


def from_npm_pack(checkout):
    (checkout / "node_modules").symlink_to(ROOT / "node_modules")
    subprocess.run(["npm", "pack", "--silent"], cwd=checkout, check=True, stdout=sys.stderr)
    return str(next(checkout.glob("*.tgz")))


def from_git(checkout):
    return f"git+file://{checkout}"


@pytest.mark.timeout(900)
@pytest.mark.parametrize("source", [from_npm_pack, from_git])
def test_the_package_works_after_its_source_is_deleted(source, tmp_path, make_home, start, model):
    checkout, project = copy_of_checkout(tmp_path / "checkout"), tmp_path / "project"
    project.mkdir()
    (project / "package.json").write_text('{"type": "module"}')
    subprocess.run(["npm", "install", "--silent", "--prefer-offline", source(checkout)], cwd=project, check=True)
    shutil.rmtree(checkout)

    (project / "use.ts").write_text(
        'import { createEngine } from "hermes-talaria";\n'
        'export const lines: string[] = (await (await createEngine({ home: "" })).read({ path: "" })).lines;\n'
    )
    types = ["--typeRoots", ROOT / "node_modules/@types", "--types", "node"]
    tsc = [ROOT / "node_modules/.bin/tsc", "--strict", "--noEmit", "--module", "nodenext", *types, "use.ts"]
    subprocess.run(tsc, cwd=project, check=True)

    home = make_home(plugin=False)
    home.command(project / "node_modules/.bin/talaria", "install", "--no-model", "--no-check").check_returncode()
    shutil.rmtree(project)

    hermes = start(home)
    (hermes.work / "a.txt").write_text("needle\n")
    calls = [
        call("read_file", path="a.txt"),
        call("search_files", pattern="needle"),
        call("terminal", command="cat a.txt"),
    ]
    model.script(calls, "Found it.")
    assert hermes.turn("Find the needle")["final_response"] == "Found it."
    assert ["needle" in result for result in model.tool_results()] == [True] * 3
    assert faults(home.command("hermes", "talaria", "doctor", "--smoke", "--json")) == {}
    # The plugin's own copy can install itself again.
    home.command("hermes", "talaria", "install", "--no-model", "--no-check").check_returncode()
    assert home.command("hermes", "talaria", "memory", "list").returncode == 0
