import os
import shutil
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from drive_claude import loopback_only
from hypothesis import HealthCheck, settings
from scripted import Thinker
from shop import Shop, eventually
from warm import Warm

from tiers.setup.install import install
from tiers.worker.run import upkeep

# All that a test may know of the machine. tests/run.sh sets these.
_GIVEN = {
    name: os.environ.get(name)
    for name in (
        "CLAUDE_BIN",
        "CODEX_BIN",
        "COPILOT_BIN",
        "GEMINI_BIN",
        "OPENCODE1_BIN",
        "OPENCODE2_BIN",
        "TIERS_TEST_MODEL",
    )
}
_PROGRAMS = {name: shutil.which(name) for name in ("git", "node", "make", "chromium", "chrome")}
_MARKS = {
    **{f"{host}_bin": "clients" for host in ("claude", "codex", "copilot", "gemini", "opencode")},
    "embed_model": "model",
    "chromium": "browser",
}

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("TIERS_TEST_EXAMPLES", "100")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--cold", action="store_true", help="start a new Python for every command")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark a test by the fixtures it asks for, so that none gets into `make test` by accident."""
    for item in items:
        for fixture in _MARKS.keys() & item.fixturenames:
            item.add_marker(_MARKS[fixture])


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets a scratch home and a clean environment, whether it asks or not."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    tools = [str(Path(path).parent) for path in (sys.executable, *_PROGRAMS.values()) if path]
    monkeypatch.setenv("PATH", os.pathsep.join(dict.fromkeys([*tools, "/usr/bin", "/bin"])))
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder / ".claude"))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.chdir(tmp_path)
    yield folder
    assert eventually(lambda: not processes_of(tmp_path)), "a process was left behind"


@pytest.fixture(scope="session")
def warm(tmp_path_factory):
    with closing(Warm(tmp_path_factory.mktemp("warm"))) as server:
        yield server


@pytest.fixture(autouse=True)
def forked_commands(request, monkeypatch):
    is_cold = request.config.getoption("cold") or request.node.get_closest_marker("cold")
    if hasattr(os, "fork") and not is_cold:
        monkeypatch.setattr(Shop, "warm", request.getfixturevalue("warm"))


def processes_of(folder):
    found = []
    for path in Path("/proc").glob("[0-9]*"):
        try:
            line = (path / "cmdline").read_bytes()
        except OSError:
            continue
        if b"tiers.worker" in line and f"{folder}/".encode() in line:
            found.append(int(path.name))
    return found


@pytest.fixture
def bare(tmp_path):
    """A repository where `init` has not been run."""
    repository = Shop(tmp_path / "my shop")
    repository.git("init", "-q", "-b", "main")
    return repository


@pytest.fixture
def shop(bare):
    project = install(bare.project, ["claude"], for_user=False).project
    bare.commit()
    upkeep(project)
    return bare


def _client(variable):
    if not _GIVEN[variable]:
        pytest.skip(f"{variable} is not set; `make clients` installs every client from npm")
    if not loopback_only():
        pytest.skip("a real client runs on loopback only, and no network namespace was made")
    return _GIVEN[variable]


@pytest.fixture
def claude_bin():
    return _client("CLAUDE_BIN")


@pytest.fixture
def codex_bin():
    return _client("CODEX_BIN")


@pytest.fixture
def copilot_bin():
    return _client("COPILOT_BIN")


@pytest.fixture
def gemini_bin():
    return _client("GEMINI_BIN")


@pytest.fixture(params=[1, 2], ids=["v1", "v2"])
def opencode_bin(request):
    """Each version of the client, and its number."""
    return _client(f"OPENCODE{request.param}_BIN"), request.param


@pytest.fixture
def embed_model():
    return _GIVEN["TIERS_TEST_MODEL"] or pytest.skip("there is no model; `make model` fetches one")


@pytest.fixture
def chromium():
    return _PROGRAMS["chromium"] or _PROGRAMS["chrome"] or pytest.skip("Chromium is not on PATH")


@pytest.fixture
def thinker(shop):
    with Thinker() as server:
        shop.configure(**server.settings)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
