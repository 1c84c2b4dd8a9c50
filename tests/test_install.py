"""The built wheel in a clean environment: no checkout, no Java on the path, an empty home."""

import json
import os
import shutil
import subprocess
import sys

from conftest import ROOT, require


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def test_two_first_runs_of_the_demo_from_a_wheel(tmp_path):
    require(os.environ.get("CI"), "the network and a few minutes: set CI=true")
    source, environment, home = tmp_path / "source", tmp_path / "my énv", tmp_path / "home"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "jars", "runs")
    )
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    subprocess.run(
        [*pip, "--python", environment / "bin/python", "install", "--no-compile", *tmp_path.glob("*.whl")],
        check=True,
    )
    (installed,) = environment.glob("lib/*/site-packages/pmpsl_meka")
    assert files_in(installed) == files_in(source / "pmpsl_meka")
    shutil.rmtree(source)
    home.mkdir()

    # Only the settings that reach the network are passed on.
    bare = {
        name: value
        for name, value in os.environ.items()
        if name.upper().endswith(("_PROXY", "_BUNDLE", "CERT_FILE"))
    }
    bare |= {"HOME": str(home), "PATH": str(environment / "bin")}
    runs = [
        subprocess.Popen(
            ["pmpsl", "demo", "--json", "--out", name], stdout=subprocess.PIPE, cwd=tmp_path, env=bare
        )
        for name in "ab"
    ]
    first, second = (json.loads(run.communicate(timeout=400)[0])["runs"][0] for run in runs)
    assert first["metrics"] == second["metrics"]
    assert first["metrics"]["absolute_true"] > 0.7
    assert (tmp_path / "a/report.html").exists()
    assert len(list(home.rglob("*.jar"))) == 18
