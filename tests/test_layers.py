"""Imports run one way, and the heavy ones wait until they are needed."""

import ast
import doctest
import importlib
import re
import sys

import pytest
from conftest import ROOT, run_process

PACKAGE = ROOT / "pmpsl_meka"
LAYERS = [
    "",
    "core",
    "java",
    "formats",
    "services",
    "features",
    "models",
    "evaluation",
    "paper",
    "report",
    "workflows",
    "cli",
]
MODULES = {
    path.relative_to(PACKAGE).with_suffix("").parts: path
    for path in PACKAGE.rglob("*.py")
    if path.stem != "__main__"
}


def layer(parts):
    return LAYERS.index(parts[0]) if parts and (PACKAGE / parts[0]).is_dir() else 0


def test_each_layer_imports_only_from_those_before_it():
    imports = [
        (parts, (*parts[: -node.level], *(node.module or node.names[0].name).split(".")))
        for parts, path in MODULES.items()
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and node.level
    ]
    assert len(imports) > 300
    assert [pair for pair in imports if layer(pair[1]) > layer(pair[0])] == []


def test_no_test_module_imports_another():
    assert [
        path.name
        for path in ROOT.glob("tests/*.py")
        if re.search(r"(?m)^(from|import) test_", path.read_text())
    ] == []


def test_help_imports_nothing_heavy():
    code = "import sys; from pmpsl_meka.cli import main; main(['evaluate', '--help']); print(*sys.modules)"
    printed = set(run_process(sys.executable, "-c", code).stdout.split())
    assert {"--engine", "click"} <= printed
    assert not printed & {"numpy", "jpype", "numba", "sklearn", "matplotlib"}


@pytest.mark.parametrize(
    "parts", [parts for parts, path in MODULES.items() if ">>> " in path.read_text()], ids=".".join
)
def test_docstring_examples(parts):
    failed, tried = doctest.testmod(importlib.import_module(".".join(("pmpsl_meka", *parts))))
    assert tried > failed == 0
