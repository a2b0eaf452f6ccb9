"""The package as a user installs it, away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.support import ROOT, lacking


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def source():
    ignored = shutil.ignore_patterns(".*", "__pycache__", "dist")
    return Path(shutil.copytree(ROOT, "source", symlinks=True, ignore=ignored)).resolve()


def demo_after_installing(requirement):
    """The dependencies are borrowed from this environment. Its editable Rollbook is not."""
    venv.create("fresh")
    python = Path("fresh/bin/python").absolute()
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", requirement)
    [packages] = Path("fresh/lib").glob("python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree("source")
    assert "/fresh/" in run(python, "-c", "import rollbook; print(rollbook.__file__)")
    return run("fresh/bin/rollbook", "demo")


def test_the_demo_runs_from_a_built_wheel(source):
    run(sys.executable, "-m", "build", "--outdir", "dist", source)
    [wheel] = Path("dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as built:
        assert {name.split("/")[0].split("-")[0] for name in built.namelist()} == {"rollbook"}
        assert "rollbook/py.typed" in built.namelist()
    assert "Strong Hit" in demo_after_installing(wheel)


def test_the_demo_runs_from_a_git_url(source):
    git = [
        shutil.which("git") or lacking("git"),
        "-C",
        source,
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.org",
    ]
    for command in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run(*git, *command)
    assert "Strong Hit" in demo_after_installing(f"git+{source.as_uri()}")
