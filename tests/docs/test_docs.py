"""Runs each page's code blocks in order, in a folder with the files that the manual speaks of.

A block after the comment `<!-- not run: why -->` is left out.
"""

import gzip
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from places import PROGRAM, ROOT

BUILD = PROGRAM.parent
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(<!-- not run: .+? -->\n)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

SOURCES = {"c": "snippet.c", "cpp": "snippet.cpp", "fortran": "snippet.f90"}

# What a fragment may take for granted.
CPP_SETTING = """
#include <fstream>
#include <vecprop/columns.hpp>
#include <vecprop/files.hpp>
#include <vecprop/train.hpp>
const auto houses = vecprop::Dataset::for_training(vecprop::Table::read("houses.csv"));
const vecprop::TrainData data{houses.rows(), houses.schema()};
const vecprop::TrainOptions options{.epochs = 5};
const vecprop::Callback callback;
const vecprop::Model model = vecprop::load_model("houses.model");
"""


def run(folder: Path, *words: str | Path) -> None:
    path = os.pathsep.join([str(BUILD), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path}
    done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{words}\n{done.stdout}{done.stderr}"


def table(header: str, target: str, rows: int = 300) -> str:
    draw = random.Random(1)
    lines = [header]
    for row in range(rows):
        a, b, c = (round(draw.uniform(1, 9), 2) for _ in range(3))
        value = a * b + c if target == "number" else ["no", "yes"][a > b]
        lines.append(",".join(map(str, [row + 1, a, b, c, value][-header.count(",") - 1 :])))
    return "\n".join(lines) + "\n"


@pytest.fixture(scope="session")
def samples(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("samples")
    (folder / "data").symlink_to(ROOT / "data")
    shutil.copy(ROOT / "examples/penguins.csv", folder)
    for name in ["houses", "sold", "offers", "lab", "new", "big"]:
        (folder / f"{name}.csv").write_text(table("id,rooms,area,age,price", "number"))
    (folder / "data.csv").write_text(table("a,b,c,y", "number"))
    (folder / "classes.csv").write_text(table("a,b,c,y", "label"))
    clicks = table("id,rooms,area,age,clicked", "label")
    (folder / "clicks.csv.gz").write_bytes(gzip.compress(clicks.encode()))
    run(folder, "vecprop", "train", "houses.csv", "--hidden", "8", "-o", "houses.model")
    run(folder, "vecprop", "import", "data/classic/sphere-published.json", "-o", "sphere.model")
    return folder


@pytest.fixture(scope="session")
def project(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("project")
    shutil.copy(Path(__file__).with_name("CMakeLists.txt"), folder)
    for source in SOURCES.values():
        (folder / source).touch()
    run(folder, "cmake", "--install", BUILD, "--prefix", "prefix")
    run(folder, "cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={folder}/prefix")
    return folder


def program_of(language: str, code: str) -> str:
    if language == "fortran" or "int main(" in code:
        return code
    directives = "".join(re.findall(r"^#.*\n", code, re.MULTILINE))
    body = re.sub(r"^#.*\n", "", code, flags=re.MULTILINE)
    setting = CPP_SETTING if language == "cpp" else ""
    return f"{directives}{setting}int main(void) {{\n{body}}}\n"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_blocks_run(page: Path, samples: Path, project: Path, tmp_path: Path) -> None:
    folder = shutil.copytree(samples, tmp_path / "page", symlinks=True)
    python = ""
    for left_out, language, code in BLOCK.findall(page.read_text()):
        if left_out:
            continue
        if language == "sh":
            run(folder, "bash", "-e", "-o", "pipefail", "-c", code)
        elif language == "python":
            python += code
        elif language == "json":
            (folder / "block.json").write_text(code)
            run(folder, "vecprop", "info", "block.json")
        else:
            assert language in SOURCES, f"nothing runs this block:\n{code}"
            for exported in folder.glob("*.c"):
                shutil.copy(exported, project)
            (project / SOURCES[language]).write_text(program_of(language, code))
            run(project, "cmake", "--build", "build", "--target", language)
            run(folder, project / "build" / language)
    if python:
        run(folder, sys.executable, "-c", python)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.+)$", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_links_lead_somewhere(page: Path) -> None:
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", BLOCK.sub("", page.read_text())):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
