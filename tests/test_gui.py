"""``pmpsl gui`` on a virtual screen."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest
from conftest import require

PATIENCE = 90
ARFF = """@relation 'tiny: -C 2'
@attribute Nucleus {0,1}
@attribute Cytoplasm {0,1}
@attribute score numeric
@data
1,0,0.9
0,1,0.1
"""


@contextmanager
def running(command, **options):
    """A process in a group of its own, all of which ends with the block."""
    with subprocess.Popen(command, start_new_session=True, text=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


@pytest.fixture
def display():
    require(shutil.which("Xvfb") and shutil.which("xdotool"), "Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1200x800x24", "-nolisten", "tcp", "-noreset"]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield f":{int(server.stdout.readline())}"


def wait_for(find, process):
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert process.poll() is None or find(), process.stdout.read()
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def test_the_explorer_opens_the_file_and_can_be_closed(display, tmp_path):
    (tmp_path / "my proteins.arff").write_text(ARFF)
    environment = os.environ | {"DISPLAY": display, "JAVA_TOOL_OPTIONS": f'"-Duser.home={tmp_path}"'}

    def xdotool(*words):
        return subprocess.run(["xdotool", *words], env=environment, capture_output=True, text=True).stdout

    def loaded():
        """The Explorer adds a file to its recent ones once it has read it."""
        return any("my proteins.arff" in path.read_text() for path in tmp_path.glob(".meka/*.props"))

    def closed():
        xdotool("mousemove", "--window", window, "400", "590", "click", "1", "key", "ctrl+q")
        with suppress(subprocess.TimeoutExpired):
            return gui.wait(2) is not None

    command = [sys.executable, "-m", "pmpsl_meka", "gui", "my proteins.arff"]
    with running(
        command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as gui:
        window = wait_for(lambda: xdotool("search", "--onlyvisible", "--name", "MEKA Explorer").strip(), gui)
        wait_for(loaded, gui)
        wait_for(closed, gui)
        assert gui.returncode == 0, gui.stdout.read()
