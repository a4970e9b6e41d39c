"""Render the site and the README from the notebooks' stored outputs. Quarto must be on the PATH."""

import re
import subprocess
import sys
from pathlib import Path


def render(command: str) -> None:
    """Run one of nbdev's commands."""
    subprocess.run([Path(sys.executable).with_name(command)], check=True)


def substitute(path: Path, pattern: str, replacement: str) -> None:
    """Replace every match in a file."""
    path.write_text(re.sub(pattern, replacement, path.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    render("nbdev-docs")
    Path("README.md").write_text("")  # so that it is always made afresh
    render("nbdev-readme")
    substitute(Path("README.md"), r"\]\((?:nbs/|\./)?([\w/]+\.(?:ipynb|qmd))", r"](nbs/\1")
    substitute(Path("README.md"), r"\n{3,}", "\n\n")
