"""Fetching jars from a Maven repository on this machine, which serves the real ones."""

import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import jgo.maven
import pytest
from conftest import PMPSL, run_process

from pmpsl_meka import SetupError
from pmpsl_meka.java.jars import classpath, jar_folder, meka_jars


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """Yields the paths asked for. A jar whose name is in ``cut`` arrives half."""
    real, asked, cut = {jar.name: jar for jar in classpath()}, [], set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(name := self.path.rpartition("/")[2])
            if name not in real:
                return self.send_error(404)
            content = real[name].read_bytes()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(content[: len(content) // 2] if name in cut else content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        context, local = jgo.maven.MavenContext, {"local": f"http://127.0.0.1:{server.server_port}"}
        monkeypatch.setattr(
            jgo.maven, "MavenContext", lambda **options: context(remote_repos=local, **options)
        )
        monkeypatch.setenv("PMPSL_JARS", str(tmp_path / "my jars"))
        yield asked, cut
        server.shutdown()


def test_jars_are_fetched_once_even_by_two_first_runs(repository):
    asked, _ = repository
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: classpath(), range(2))
    assert first == second
    assert sorted(jar_folder().iterdir()) == sorted(jar.path for jar in meka_jars())
    asked.clear()
    assert classpath() == first
    assert not asked


def test_a_download_cut_off_leaves_nothing_and_the_next_try_works(repository):
    _, cut = repository
    cut.add("meka-1.9.7.jar")
    with pytest.raises(SetupError, match="cut off or altered"):
        classpath()
    assert not list(jar_folder().iterdir())
    cut.clear()
    assert len(classpath()) == 22


def test_no_network_on_first_use_gets_one_message(tmp_path):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        offline = {"https_proxy": proxy, "HTTPS_PROXY": proxy, "no_proxy": "", "NO_PROXY": ""}
        finished = run_process(*PMPSL, "doctor", PMPSL_JARS=str(tmp_path), **offline)
    (message,) = finished.stderr.splitlines()
    assert finished.returncode == 2
    assert "cannot fetch net.sf.meka:meka:1.9.7" in message
    assert "offline" in message


def test_a_damaged_jar_is_named(tmp_path, noisy_arff):
    folder = shutil.copytree(classpath()[0].parent, tmp_path / "jars")
    (folder / "meka-1.9.7.jar").write_bytes(b"PK")
    finished = run_process(*PMPSL, "evaluate", noisy_arff, "--out", tmp_path / "run", PMPSL_JARS=str(folder))
    (message,) = finished.stderr.splitlines()
    assert finished.returncode == 2
    assert "meka-1.9.7.jar: damaged" in message


def test_meka_runs_from_a_folder_with_spaces_and_accents(tmp_path):
    folder = shutil.copytree(classpath()[0].parent, tmp_path / "mes données")
    finished = run_process(*PMPSL, "doctor", PMPSL_JARS=str(folder))
    assert (finished.returncode, finished.stderr) == (0, "")


def test_doctor(pmpsl, monkeypatch, tmp_path):
    found = pmpsl.json("doctor")
    assert (found["versions"]["meka"], found["versions"]["weka"]) == ("1.9.7", "3.9.7")
    assert {"meka-1.9.7.jar", "weka.jar"} <= {Path(jar).name for jar in found["classpath"]}
    assert all(Path(jar).is_absolute() and Path(jar).is_file() for jar in found["classpath"])
    monkeypatch.setenv("PMPSL_JAVA_HOME", str(tmp_path))
    assert "PMPSL_JAVA_HOME" in pmpsl.json("doctor", code=2)["problems"][0]
