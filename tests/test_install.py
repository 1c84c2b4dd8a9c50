"""The built wheel on the newest Python, with no checkout, compiler or Java, and an empty home."""

import json
import os
import shutil
import subprocess

from conftest import ROOT, require


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def test_two_first_runs_of_the_demo_from_a_wheel(tmp_path):
    newest = os.environ.get("NEWEST_PYTHON")
    require(newest, "the network, a few minutes, and the path of a Python in NEWEST_PYTHON")
    source, environment, home = tmp_path / "source", tmp_path / "my énv", tmp_path / "home"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "jars", "runs")
    )
    subprocess.run([newest, "-m", "venv", environment], check=True)
    pip = [environment / "bin/python", "-m", "pip", "--quiet"]
    no_compiler = os.environ | {"PATH": str(environment / "bin"), "PYTHONPATH": ""}
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], env=no_compiler, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    subprocess.run(
        [*pip, "install", "--no-compile", "--requirement", ROOT / ".ci/wheels-only.txt", wheel],
        env=no_compiler,
        check=True,
    )
    (installed,) = {path.resolve() for path in environment.glob("lib/*/site-packages/pmpsl_meka")}
    assert files_in(installed) == files_in(source / "pmpsl_meka")
    shutil.rmtree(source)
    home.mkdir()

    # Only the settings that reach the network are passed on.
    bare = {
        name: value
        for name, value in os.environ.items()
        if name.upper().endswith(("_PROXY", "_BUNDLE", "CERT_FILE"))
    }
    bare |= {"HOME": str(home), "PATH": str(environment / "bin"), "PYTHONWARNINGS": "error"}
    runs = [
        subprocess.Popen(
            ["pmpsl", "demo", "--json", "--out", name],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            cwd=tmp_path,
            env=bare,
        )
        for name in "ab"
    ]
    printed = [run.communicate(timeout=600) for run in runs]
    for run, (_, errors) in zip(runs, printed, strict=True):
        # A warning that is raised in a finalizer or a thread is only printed.
        assert run.returncode == 0 and "Warning" not in errors, errors
    first, second = (json.loads(output)["runs"][0] for output, _ in printed)
    assert first["metrics"] == second["metrics"]
    assert first["metrics"]["absolute_true"] > 0.7
    assert (tmp_path / "a/report.html").exists()
    assert len(list(home.rglob("*.jar"))) == 18
