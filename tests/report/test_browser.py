"""The page's buttons, in headless Chromium."""

import base64
import html
import json
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from places import PROGRAM

# Presses the buttons of one figure, and leaves what they save in the page.
PRESS = """<script>
const saved = {};
save = (name, blob) => {
  const reader = new FileReader();
  reader.onload = () => {
    saved[name] = reader.result.split(",")[1];
    document.title = JSON.stringify(saved);
  };
  reader.readAsDataURL(blob);
};
for (const button of document.querySelectorAll("#fit button")) button.click();
</script>"""


@pytest.mark.skipif(shutil.which("chromium") is None, reason="needs Chromium")
def test_a_figure_saves_as_svg_png_and_csv(tmp_path: Path) -> None:
    table, page = tmp_path / "d.csv", tmp_path / "r.html"
    table.write_text("温度<&>,y\n" + "".join(f"{x},{x * x}\n" for x in range(20)), encoding="utf-8")
    subprocess.run([PROGRAM, "train", table, "--hidden", "2", "--report", page], check=True)
    page.write_bytes(page.read_bytes() + PRESS.encode())
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    options += ["--virtual-time-budget=60000", f"--user-data-dir={tmp_path / 'profile'}"]
    dom = subprocess.check_output(["chromium", *options, page.as_uri()], encoding="utf-8")
    title = re.findall("<title>(.*)</title>", dom)[0]
    saved = {
        name: base64.b64decode(data) for name, data in json.loads(html.unescape(title)).items()
    }

    svg = ElementTree.fromstring(saved["fit.svg"])
    assert svg.tag == "{http://www.w3.org/2000/svg}svg"
    assert "温度<&>" in svg.itertext()
    assert saved["fit.csv"].decode().startswith("\ufeffseries,温度<&>,y\nmodel,")
    assert int.from_bytes(saved["fit.png"][16:20], "big") == 4 * int(svg.attrib["width"])
