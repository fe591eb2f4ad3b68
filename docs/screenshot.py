"""``python docs/screenshot.py`` takes the README's picture in a real JupyterLab."""

import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).parent
QUICKSTART = (DOCS.parent / "examples/quickstart.py").read_text(encoding="utf-8")
WORKBENCH = """workbench = rs.Workbench(explainer, ruth)
for change in changes:
    edit = {"do": "limit_change", "feature": change.feature, "how": change.direction}
    workbench.perform({"do": "edit_plan", "edit": edit})
workbench"""


def main() -> None:
    sys.path.insert(0, str(DOCS.parent / "tests"))
    import lab

    with (
        tempfile.TemporaryDirectory() as folder,
        lab.chromium() as browser,
        lab.Server(folder, browser) as server,
    ):
        bench = server.run(QUICKSTART, WORKBENCH, width=1280, device_scale_factor=1.5).bench()
        lab.button(bench, "Plan").click()
        bench.page.wait_for_timeout(3000)
        bench.screenshot(path=DOCS / "workbench.png")


if __name__ == "__main__":
    main()
