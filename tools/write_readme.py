"""Make README.md from the index notebook, with links that work in the repository."""

import re
import subprocess
import sys
from pathlib import Path

subprocess.run([Path(sys.executable).with_name("nbdev-readme")], check=True)
readme = Path("README.md")
text = re.sub(r"\]\((?:\./)?([\w/]+\.(?:ipynb|qmd))", r"](nbs/\1", readme.read_text("utf-8"))
readme.write_text(re.sub(r"\n{3,}", "\n\n", text), "utf-8")
