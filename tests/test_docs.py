import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def test_the_examples_run(tmp_path):
    """Each page runs in a namespace of its own. They share a process, since importing takes longer than most."""
    for name, path in PAGES.items():
        blocks = re.findall(r"```python\n(.*?)```", path.read_text("utf-8"), re.DOTALL)
        (tmp_path / f"{name}.py").write_text("\n".join(blocks), "utf-8")
    script = "import glob, runpy\nfor page in sorted(glob.glob('*.md.py')): runpy.run_path(page)"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "IF speed is" in done.stdout, done.stderr


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    links = [
        (path.parent / (target or path.name), anchor)
        for path in (*PAGES.values(), ROOT / "CHANGELOG.md")
        for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", path.read_text("utf-8"))
    ]
    broken = [
        (file, anchor) for file, anchor in links if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert len(links) > 10 and broken == []
