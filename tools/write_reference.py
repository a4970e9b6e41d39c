"""Write the site's reference pages from the docstrings."""

import inspect
import re
from pathlib import Path
from typing import Any

import arm_mkpls
from arm_mkpls import aga, baselines, datasets, kernels, matching, plots, protocol, retrieval

FOLDER = Path("nbs/reference")


def public(module: Any, *leave_out: str) -> list[Any]:
    """The classes and functions that a module exports."""
    members = (getattr(module, name) for name in module.__all__ if name not in leave_out)
    return [member for member in members if callable(member)]


PAGES = {
    "01_estimators": (
        "Estimators",
        [arm_mkpls.ARM, arm_mkpls.MKOM, matching.Index, arm_mkpls.MKPLS, arm_mkpls.KernelPLS],
    ),
    "02_tools": (
        "Tables, folds and metrics",
        [
            *(arm_mkpls.join_views, arm_mkpls.SemiSupervisedKFold, *public(protocol, "split")),
            *(*public(retrieval), kernels.intersection_kernel, kernels.chi2_kernel),
            *(aga.evolve, aga.Evolution),
        ],
    ),
    "03_baselines": ("Baselines", public(baselines)),
    "04_datasets": ("Data sets", public(datasets)),
    "05_plots": ("Plots", public(plots)),
}


def sections(item: Any) -> dict[str, str]:
    """A numpydoc docstring by section. The summary is under "", and takes in bare examples."""
    parts = re.split(r"^(\w+)\n-{3,}\n", inspect.cleandoc(item.__doc__ or ""), flags=re.M)
    summary, prompt, example = parts[0].partition(">>>")
    found = {"": summary, "Examples": prompt + example}
    return found | dict(zip(parts[1::2], parts[2::2]))


def entries(text: str) -> dict[str, tuple[str, str]]:
    """The type and the description of each name in a section."""
    found = {}
    for head, body in re.findall(r"^(\S.*)\n?((?: +.*\n?)*)", text, flags=re.M):
        name, _, kind = head.partition(" : ")
        found[name] = kind, " ".join(body.split())
    return found


def ours(item: Any) -> list[type]:
    """A class and those of its bases that this package defines."""
    return [base for base in inspect.getmro(item) if base.__module__.startswith("arm_mkpls")]


def signature(item: Any) -> str:
    """The call, without annotations."""
    kept = [
        p.replace(annotation=p.empty)
        for p in inspect.signature(item).parameters.values()
        if p.name != "self"
    ]
    text = re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(kept)))
    return f"```python\n{item.__name__}{text}\n```\n"


def describe(item: Any, level: int, anchor: str, methods: bool = True) -> list[str]:
    """Markdown for a function, or for a class with all that it inherits."""
    own = sections(item)
    lines = [f"{'#' * level} {item.__name__} {{#{anchor}}}\n", signature(item), own[""]]
    for title in ("Parameters", "Attributes", "Returns"):
        merged: dict[str, tuple[str, str]] = {}
        for source in ours(item) if inspect.isclass(item) else [item]:
            for name, (kind, text) in entries(sections(source).get(title, "")).items():
                first = merged.setdefault(name, (kind, text))
                merged[name] = first[0], first[1] or text
        if title == "Parameters":
            order = list(inspect.signature(item).parameters)
            merged = dict(
                sorted(
                    merged.items(), key=lambda entry: order.index(entry[0].split(",")[0].strip("*"))
                )
            )
        if merged:
            lines.append(f"\n**{title}**\n")
            lines += [
                f"- `{name}`" + f" (*{kind}*)" * bool(kind) + f": {text}" * bool(text)
                for name, (kind, text) in merged.items()
            ]
    if own["Examples"]:
        lines.append(f"\n```python\n{own['Examples'].strip()}\n```\n")
    if inspect.isclass(item) and methods:
        names = {
            name
            for base in ours(item)
            for name in vars(base)
            if name[0] != "_" and not name.endswith("_request")
        }
        for name in sorted(names, key=lambda name: (name != "fit", name)):
            if inspect.isroutine(method := getattr(item, name, None)):
                lines += describe(method, level + 1, f"{anchor}-{name}")
    return [*lines, ""]


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for page, (title, items) in PAGES.items():
        text = [f"---\ntitle: {title}\ntoc-depth: 2\n---\n"]
        if title == "Baselines":
            text.append("Their methods are those of [`ARM` and `MKOM`](01_estimators.qmd).\n")
        for item in items:
            text += describe(item, 2, item.__name__, methods=title != "Baselines")
        (FOLDER / f"{page}.qmd").write_text("\n".join(text), "utf-8")
