"""Keeps the core apart from the modules.

`core.py` checks that no file of the core includes a later layer, or names a module in its code.
`core.py --copy FOLDER` copies the headers to FOLDER/separa, and deletes all but the core there.
"""

import argparse
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[2] / "include" / "separa"

# A file may include those of its own layer and of earlier ones. Whatever is not here belongs to a module.
LAYERS = [
    r"kernel/.*",
    r"detail/\w+\.hpp|(error|options|report)\.hpp",
    r"detail/linalg/.*",
    r"detail/core/.*",
    r"(as_rows|moments|class_moments|classifier|gaussian_classifier|transformer|pca|fisher|lda|qda|reread)\.hpp",
]
MODULE_WORDS = re.compile(
    r"(^|_)(sparse|with_missing|holes?|mixture|mda|outliers?|kernel_map|pipeline|cross_validat\w+|json|mpi)(_|$)"
)
# The core must know Eigen's sparse matrices when it sees one, to name the header that takes them.
ALLOWED = {"is_sparse", "Sparse"}

COMMENT_OR_TEXT = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
TYPE = re.compile(r"^ *(?:enum class|class|struct|using) ([A-Z]\w*)(?= *(?:[{=]|:[^:]))", re.MULTILINE)


def name_of(path: Path) -> str:
    return path.relative_to(HEADERS).as_posix()


def layer_of(name: str) -> int:
    """A module's file comes after every layer."""
    return next((i for i, pattern in enumerate(LAYERS) if re.fullmatch(pattern, name)), len(LAYERS))


def in_core(path: Path) -> bool:
    return layer_of(name_of(path)) < len(LAYERS)


def code_of(path: Path) -> str:
    return COMMENT_OR_TEXT.sub("", path.read_text(encoding="utf-8"))


def problems() -> Iterator[str]:
    paths = sorted(HEADERS.rglob("*.hpp"))
    core = [path for path in paths if in_core(path)]
    module_types = {name for path in paths if not in_core(path) for name in TYPE.findall(code_of(path))}
    module_types -= {name for path in core for name in TYPE.findall(code_of(path))}
    for path in core:
        name = name_of(path)
        for included in re.findall(r'#include ["<]separa/(.*)[">]', path.read_text(encoding="utf-8")):
            if layer_of(included) > layer_of(name):
                yield f"{name} includes {included}, which is of a later layer or of a module"
        code = code_of(path)
        declared = set(re.findall(r"\b(?:class|struct) (\w+);", code))
        for word in sorted(set(re.findall(r"\w+", code)) - ALLOWED):
            snake_case = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", word).lower()
            if word in declared & module_types or MODULE_WORDS.search(snake_case):
                yield f"{name} names {word}, which belongs to a module"


def copy_core(folder: Path) -> None:
    copy = folder / "separa"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(HEADERS, copy)
    for path in HEADERS.rglob("*.*"):
        if not in_core(path):
            (copy / name_of(path)).unlink()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copy", type=Path, metavar="FOLDER")
    folder = parser.parse_args().copy
    if folder is not None:
        copy_core(folder)
        return 0
    found = list(problems())
    for problem in found:
        print(problem, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
