import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.serving import serving


def test_the_wheel_serves_the_dashboard_at_the_root_from_any_folder(visit, tmp_path):
    install = ["install", "-q", "--no-deps", "--no-build-isolation", "--no-index", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", "pip", *install, Path(__file__).parents[2]], check=True)
    elsewhere = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(tmp_path / "site")}}
    script = "import oppapp, oppcore.experiments as e; e.published_table1(); print(oppapp.__file__, e.__file__)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True, **elsewhere).count(str(tmp_path)) == 2
    command = shutil.which("opposites-lab", path=tmp_path / "site/bin")
    subprocess.run([command, "course"], check=True, **elsewhere)
    assert len(list(tmp_path.glob("opposites-course/*.ipynb"))) == 5
    with serving([command, "serve"], **elsewhere) as server:
        tab = visit(f"{server.url}/?function=f4")
        expect(tab.readout).to_contain_text(re.compile(r"type-I 285(?![\d.])"))
        assert tab.page.url == f"{server.url}/?function=f4"
        tab.page.close()
