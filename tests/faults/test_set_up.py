"""An upgrade, an old console and Binder's pins change nothing."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

import rshap_widget as rs

KERNEL = """
from rshap_widget.compiled import kernel
from rshap_widget.constant import SIZE

@kernel
def size():
    return SIZE
"""
REPORT = "from rshap_widget.kernel import size; print(size(), len(size.stats.cache_hits))"


def test_a_kernel_is_compiled_again_when_a_file_that_it_uses_changes(tmp_path):
    package = tmp_path / "rshap_widget"
    package.mkdir()
    for module in ("compiled.py", "notebook_line.py"):
        shutil.copy(Path(rs.__file__).with_name(module), package)
    (package / "__init__.py").touch()
    (package / "kernel.py").write_text(KERNEL)

    def run_with(size):
        (package / "constant.py").write_text(f"SIZE = {size}")
        command = [sys.executable, "-B", "-c", REPORT]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert run_with(1) == ["1", "0"]
    assert run_with(1) == ["1", "1"]
    assert run_with(2) == ["2", "0"]


def test_the_command_line_writes_to_a_console_without_unicode(credit, lender, tmp_path):
    for name, age in (("a", 30), ("b", 40)):
        rs.Review(lender(credit.rows, rs.col("age") >= age)).save(tmp_path / f"{name}.rshap")

    def run(*arguments):
        return subprocess.check_output(
            [sys.executable, "-c", "from rshap_widget.cli import app; app()", *arguments],
            env=os.environ | {"PYTHONIOENCODING": "cp1252"},
            encoding="cp1252",
        )

    assert "approved (0.749)" in run("demo", "--no-lab")
    assert "age >= 30  ->  age >= 40" in run("diff", tmp_path / "a.rshap", tmp_path / "b.rshap")


def test_installing_replaces_the_kernel_that_binder_brings():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    declared = {each.name: each for each in map(Requirement, project["project"]["dependencies"])}
    assert "7.0.1" not in declared["ipykernel"].specifier
    assert "7.1.0" in declared["ipykernel"].specifier
