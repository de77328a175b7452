"""Checks that every C++ block in README.md and docs/ is a copy of code that the build compiles.

A block follows `<!-- snippet: FILE#name -->`, and holds the lines between `// [name]` and `// [/name]`
in FILE, or the whole file where there is no name. With --update, the blocks are rewritten from the files.
"""

import argparse
import re
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(
    r"(?:^<!-- snippet: (?P<file>[^#\s]+)(?:#(?P<name>\S+))? -->\n+)?^```(?:cpp|c\+\+)\n(?P<code>.*?)^```$",
    re.MULTILINE | re.DOTALL,
)
MARKER = re.compile(r"^ *// \[/?[\w-]+\]\n", re.MULTILINE)


def compiled_code(file: str | None, name: str | None) -> str:
    """The text that a block with this reference must hold."""
    if file is None:
        raise LookupError("the block has no <!-- snippet: FILE#name --> line before it")
    code = (ROOT / file).read_text(encoding="utf-8")
    if name is not None:
        tag = re.escape(name)
        region = re.search(rf"// \[{tag}\]\n(.*?)^ *// \[/{tag}\]", code, re.MULTILINE | re.DOTALL)
        if region is None:
            raise LookupError(f"{file} has no region [{name}]")
        code = region[1]
    return textwrap.dedent(MARKER.sub("", code)).strip("\n") + "\n"


def check(page: Path, update: bool) -> list[str]:
    """The page's problems, each with its line."""
    text = updated = page.read_text(encoding="utf-8")
    problems = []
    for block in reversed(list(BLOCK.finditer(text))):
        line = text.count("\n", 0, block.start("code"))
        where = f"{page.relative_to(ROOT)}:{line}"
        try:
            code = compiled_code(block["file"], block["name"])
        except (LookupError, OSError) as error:
            problems.append(f"{where}: {error}")
            continue
        if update:
            updated = updated[: block.start("code")] + code + updated[block.end("code") :]
        elif code != textwrap.dedent(block["code"]):
            problems.append(f"{where}: differs from {block['file']}; `./dev format` copies it")
    if updated != text:
        page.write_text(updated, encoding="utf-8")
    return problems[::-1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="rewrite the blocks from their files")
    update = parser.parse_args().update
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    problems = [problem for page in pages for problem in check(page, update)]
    print("\n".join(problems) or f"The snippets of {len(pages)} pages agree with their files.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
