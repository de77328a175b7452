"""Checks that the Markdown files' links lead to files and headings that exist, and that the README lists each page."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CODE_BLOCK = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)
LOCAL_LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]+))?\)")


def prose(page: Path) -> str:
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    """The headings in lower case, without punctuation and with hyphens for spaces."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in HEADING.findall(prose(page))}


def links(page: Path) -> list[tuple[Path, str]]:
    """Each local link's file, and its anchor or an empty string."""
    found = LOCAL_LINK.findall(prose(page))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


def check(page: Path) -> list[str]:
    problems = []
    for target, anchor in links(page):
        if not target.exists():
            problems.append(f"{page.relative_to(ROOT)}: there is no file {target}")
        elif anchor and anchor not in anchors(target):
            problems.append(f"{page.relative_to(ROOT)}: {target.name} has no heading #{anchor}")
    return problems


def main() -> int:
    readme = ROOT / "README.md"
    manual = sorted((ROOT / "docs").rglob("*.md"))
    pages = [readme, ROOT / "CHANGELOG.md", *manual]
    problems = [problem for page in pages for problem in check(page)]
    listed = {target for target, _ in links(readme)}
    problems += [f"README.md does not link to {page.relative_to(ROOT)}" for page in manual if page not in listed]
    print("\n".join(problems) or f"The links of {len(pages)} pages lead somewhere.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
