"""``python docs/screenshot.py`` takes the README's picture in a real JupyterLab."""

import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).parent
CELL = """import rshap_widget as rs
study = rs.studies.credit()
candidates = {name: study.candidates[name] for name in ("peers", "approved")}
rs.Workbench(study.explainer(), study.rows, candidates, study.decision)"""


def main() -> None:
    sys.path.insert(0, str(DOCS.parent / "tests"))
    import lab

    with (
        tempfile.TemporaryDirectory() as folder,
        lab.chromium() as browser,
        lab.Server(folder, browser) as server,
    ):
        bench = server.run(CELL, width=1280, device_scale_factor=1.5).bench()
        bench.page.wait_for_timeout(1000)
        bench.screenshot(path=DOCS / "workbench.png")


if __name__ == "__main__":
    main()
