"""Fail unless the package is exactly what the notebooks export, and its imports run one way."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

LAYERS = {"core": 0, "teaching": 1, "arm": 2, "mkpls": 2, "baselines": 3, "evaluation": 4}


def modules(root: Path) -> dict[str, str]:
    """The text of each module under `root`, by its path in the package."""
    package = root / "arm_mkpls"
    return {
        path.relative_to(package).as_posix(): path.read_text("utf-8")
        for path in package.rglob("*.py")
    }


def out_of_sync(committed: dict[str, str]) -> list[str]:
    """Modules that are stale, edited by hand, missing, or left behind by a deleted notebook."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree("nbs", Path(folder, "nbs"), ignore=shutil.ignore_patterns("katex"))
        shutil.copy("pyproject.toml", folder)
        subprocess.run([Path(sys.executable).with_name("nbdev-export")], cwd=folder, check=True)
        exported = modules(Path(folder))
    names = sorted(committed.keys() | exported.keys())
    return [
        f"{name} is out of sync: run `make export`"
        for name in names
        if committed.get(name) != exported.get(name)
    ]


def wrong_way(committed: dict[str, str]) -> list[str]:
    """Imports from a later folder, or between `arm` and `mkpls`."""
    folders = {
        Path(name).stem: found[1]
        for name, text in committed.items()
        if "__init__" not in name and (found := re.search(r"File to edit: \S*nbs/(\w+)/", text))
    }
    return [
        f"{name} imports {other}, from {folders[other]}"
        for name, text in committed.items()
        if (own := folders.get(Path(name).stem))
        for other in re.findall(r"from (?:arm_mkpls)?[.\w]*\.(\w+) import", text)
        if folders.get(other, own) != own
        and LAYERS[folders[other]] >= LAYERS[own]
        and re.search(rf"from (arm_mkpls|\.)[.\w]*\b{other} import", text)
    ]


if __name__ == "__main__":
    package = modules(Path())
    problems = out_of_sync(package) + wrong_way(package)
    print(*problems, f"exports: {len(package)} modules, {len(problems)} problems", sep="\n")
    sys.exit(bool(problems))
