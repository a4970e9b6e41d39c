"""The package works away from the checkout, from a wheel and from a git URL, without nbdev."""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "-q"]
PROGRAM = """
import pathlib, runpy, sys
sys.modules.update(nbdev=None, fastcore=None, dask=None)
import arm_mkpls
home = pathlib.Path(arm_mkpls.__file__).parent
assert home.parent.name == "site" and (home / "py.typed").exists() and arm_mkpls.datasets.sources()
runpy.run_module("arm_mkpls", run_name="__main__")
"""


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_demo_runs_when_installed(source, tmp_path):
    copy = tmp_path / "copy"
    shutil.copytree(
        ROOT,
        copy,
        ignore=shutil.ignore_patterns(".*", "nbs", "_docs", "_proc", "__pycache__", "*.egg-info"),
    )
    if source == "wheel":
        run(sys.executable, "-m", "build", cwd=copy)
        address = next(copy.glob("dist/*.whl"))
        with tarfile.open(next(copy.glob("dist/*.tar.gz"))) as sdist:
            packed = {Path(name).name for name in sdist.getnames()}
        assert {file.name for file in ROOT.glob("tests/*.py")} <= packed
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Copy"]):
            run(*git, *command, cwd=copy)
        address = f"git+{copy.as_uri()}"
    run(*PIP, "install", "--no-deps", "--target", tmp_path / "site", address)
    output = run(
        sys.executable,
        "-c",
        PROGRAM,
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
    )
    assert all(name in output for name in ("labelled only", "ARM", "MKOM", "MAP"))
