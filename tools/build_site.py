"""Render the site and the README from the notebooks' stored outputs. Quarto must be on the PATH."""

import re
import subprocess
import sys
from pathlib import Path

# Quarto loads these from a CDN on any page with a table, for widgets that we do not have.
WIDGET_SCRIPTS = (
    r"<script[^>]*(?:jquery|require)\.min\.js[^>]*></script>|<script[^>]*>define\('jquery'.*"
)


def render(command: str) -> None:
    """Run one of nbdev's commands."""
    subprocess.run([Path(sys.executable).with_name(command)], check=True)


def substitute(path: Path, pattern: str, replacement: str) -> None:
    """Replace every match in a file."""
    path.write_text(re.sub(pattern, replacement, path.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    render("nbdev-docs")
    for page in Path("_docs").rglob("*.html"):
        substitute(page, WIDGET_SCRIPTS, "")
    Path("README.md").write_text("")  # so that it is always made afresh
    render("nbdev-readme")
    substitute(Path("README.md"), r"\]\((?:nbs/|\./)?([\w/]+\.(?:ipynb|qmd))", r"](nbs/\1")
    substitute(Path("README.md"), r"\n{3,}", "\n\n")
