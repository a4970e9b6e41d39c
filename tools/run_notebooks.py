"""Run notebooks, each in a process of its own, and count the results.

A notebook that loads a public data set is skipped aloud when the files cannot be had. In CI that is
a failure.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from arm_mkpls.datasets import fetch, sources

NOTEBOOKS = Path("nbs")
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
TIME_LIMIT = 3600


def missing_data() -> str:
    """Why the public data cannot be had, or "" if it can."""
    try:
        for name in sources():
            fetch(name)
    except OSError as error:
        return str(error)
    return ""


def needs_data(notebook: Path) -> bool:
    """Whether the notebook calls one of the loaders that download."""
    return bool(re.search(r"datasets\.load_(?!mat)\w+\(", notebook.read_text(encoding="utf-8")))


def run(notebook: Path, save: bool, environment: dict[str, str]) -> bool:
    """Run one notebook, print how it went, and return whether it passed."""
    command = [str(Path(sys.executable).with_name("nbdev-test")), str(notebook), *["--save"] * save]
    command += ["--ignore-fname", "nothing"]  # the benchmarks hide from a bare nbdev-test
    command += ["--cell-timeout", "0"]  # TIME_LIMIT covers the whole notebook
    start = time.perf_counter()
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=TIME_LIMIT
    )
    passed = done.returncode == 0 and "Success." in done.stdout
    details = "" if passed else "\n" + done.stdout + done.stderr
    seconds = time.perf_counter() - start
    print(f"{'ok' if passed else 'FAILED':7} {notebook} ({seconds:.0f} s){details}", flush=True)
    return passed


def main() -> int:
    """Run the notebooks named on the command line, or all but the timed benchmarks."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path)
    parser.add_argument("--save", action="store_true", help="store the outputs for the site")
    parser.add_argument("--alone", action="store_true", help="one at a time, on all cores")
    options = parser.parse_args()
    everything = [path for path in NOTEBOOKS.rglob("*.ipynb") if path.parent.name[0] != "."]
    usual = [path for path in everything if path.parent.name != "benchmarks"]
    usual += [] if options.save else [*NOTEBOOKS.glob("benchmarks/0[1-5]_*.ipynb")]
    slow_first = sorted(
        usual, key=lambda path: (path.parent.name not in ("reproductions", "benchmarks"), path)
    )
    notebooks = options.notebooks or slow_first

    skipped = [path for path in notebooks if needs_data(path)]
    if not skipped or not (reason := missing_data()):
        skipped = []
    elif os.environ.get("CI"):
        sys.exit(f"CI needs the public data. {reason}")
    else:
        print(reason, *(f"SKIPPED {path}: no data" for path in skipped), sep="\n")

    environment = ({} if options.alone else ONE_THREAD) | (
        {} if options.save else {"ARM_MKPLS_QUICK": "1"}
    )
    with ThreadPoolExecutor(1 if options.alone else min(os.cpu_count() or 1, 4)) as pool:
        chosen = [path for path in notebooks if path not in skipped]
        results = list(pool.map(lambda path: run(path, options.save, environment), chosen))
    failed = results.count(False)
    print(f"notebooks: {sum(results)} passed, {failed} failed, {len(skipped)} skipped")
    return int(failed > 0 or not results)


if __name__ == "__main__":
    sys.exit(main())
