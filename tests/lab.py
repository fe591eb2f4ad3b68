"""A real Jupyter server on loopback, and Chromium to drive it. Benchmarks use it too."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

CHROMIUM = (
    os.environ.get("RSHAP_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
)
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
_COLLABORATION = ["@jupyter/collaboration-extension", "@jupyter/docprovider-extension"]
_SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
}
CREDIT = (
    "import rshap_widget as rs\nstudy = rs.studies.credit()\nexplainer = "
    "rs.Explainer(study.model, study.data)\n"
    "wb = rs.Workbench(explainer, study.rows, study.candidates, study.decision)\nwb"
)
expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        yield browser
        browser.close()


class Server:
    def __init__(self, folder, browser, *, collaborative=False, base_url="", config=None):
        """``config`` adds options by class. Classes that it names may come from this folder."""
        self._base_url, self._config = base_url, config or {}
        self.root, self.browser, self.token = Path(folder, "root"), browser, secrets.token_hex(8)
        self._home, self._collaborative, self._contexts, self.errors = (
            Path(folder),
            collaborative,
            [],
            [],
        )

    def __enter__(self):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url, config = f"http://127.0.0.1:{port}{self._base_url}", self._home / "config"
        for folder in (self.root, config / "labconfig"):
            folder.mkdir(parents=True)
        for plugin, values in _SETTINGS.items():
            file = self._home / "settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(values))
        disabled = dict.fromkeys(_COLLABORATION, not self._collaborative)
        (config / "labconfig" / "page_config.json").write_text(
            json.dumps({"disabledExtensions": disabled})
        )
        options = {
            "ServerApp": {
                "ip": "127.0.0.1",
                "port": port,
                "base_url": f"{self._base_url}/",
                "root_dir": str(self.root),
                "allow_root": True,
                "jpserver_extensions": {"jupyter_server_ydoc": self._collaborative},
            },
            "IdentityProvider": {"token": self.token},
            "LabApp": {
                "expose_app_in_browser": True,
                "open_browser": False,
                "news_url": None,
                "extension_manager": "readonly",
                "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
            },
            "JupyterNotebookApp": {"expose_app_in_browser": True},
        }
        for name, values in self._config.items():
            options[name] = options.get(name, {}) | values
        (config / "jupyter_server_config.json").write_text(json.dumps(options))
        folders = {
            "JUPYTER_CONFIG_DIR": "config",
            "JUPYTER_DATA_DIR": "data",
            "JUPYTER_RUNTIME_DIR": "runtime",
            "JUPYTERLAB_SETTINGS_DIR": "settings",
            "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
            "IPYTHONDIR": "ipython",
        }
        environment = (
            os.environ
            | {name: str(self._home / folder) for name, folder in folders.items()}
            | {"JUPYTER_PREFER_ENV_PATH": "0"}
        )
        folders_of_modules = [environment.get("PYTHONPATH"), str(Path(__file__).parent)]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, folders_of_modules))
        environment.pop("MPLBACKEND", None)
        with (self._home / "server.log").open("w") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "jupyterlab"],
                cwd=self.root,
                env=environment,
                stdout=log,
                stderr=log,
            )
        for _ in range(600):
            try:
                self.api("status")
            except OSError:
                time.sleep(0.1)
            else:
                return self
        self._process.kill()
        raise TimeoutError((self._home / "server.log").read_text())

    def __exit__(self, *_):
        self.reset()
        self._process.terminate()
        self._process.wait(30)

    def api(self, path, method="GET"):
        request = urllib.request.Request(f"{self.url}/api/{path}?token={self.token}", method=method)
        with urllib.request.urlopen(request) as response:
            return json.loads(response.read() or "null")

    def reset(self):
        while self._contexts:
            self._contexts.pop().close()
        for kernel in self.api("kernels"):
            self.api(f"kernels/{kernel['id']}", "DELETE")

    def visit(self, path, width=1400, height=1100, **options):
        """A page in a browser context of its own, as another person would have."""
        context = self.browser.new_context(
            viewport={"width": width, "height": height},
            permissions=["clipboard-read", "clipboard-write"],
            **options,
        )
        self._contexts.append(context)
        page = context.new_page()
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.goto(f"{self.url}/{path}?token={self.token}", timeout=120_000)
        return page

    def lab(self, file="", **options):
        page = self.visit(
            f"lab/workspaces/{secrets.token_hex(4)}" + (f"/tree/{file}" if file else ""), **options
        )
        page.wait_for_function("window.jupyterapp?.restored.then(() => true)")
        return page

    def write(self, *cells):
        name = f"{secrets.token_hex(4)}.ipynb"
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(
            nbformat.v4.new_notebook(
                cells=list(map(nbformat.v4.new_code_cell, cells)), metadata={"kernelspec": kernel}
            ),
            self.root / name,
        )
        return name

    def run(self, *cells, **options):
        """Open a new notebook in JupyterLab and run it."""
        notebook = Notebook(self.lab(name := self.write(*cells), **options), name)
        notebook.page.evaluate("jupyterapp.shell.collapseLeft()")
        return notebook.run_all()


class Notebook:
    def __init__(self, page, name):
        self.page, self.name = page, name
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === "
            "'idle'",
            timeout=60_000,
        )

    def command(self, name, arguments=None):
        """One that never ends, as behind a dialog, fails. Playwright would wait for ever."""
        self.page.evaluate(
            """([name, args]) => new Promise((resolve, reject) => {
                jupyterapp.commands.execute(name, args).then(() => resolve(0), reject);
                setTimeout(() => reject(new Error(`${name} did not end.`)), 600_000);
            })""",
            [name, arguments or {}],
        )

    def run_all(self):
        self.command("notebook:run-all-cells")
        failures = self.page.locator(
            "[data-mime-type='application/vnd.jupyter.stderr']", has_text="Traceback"
        )
        assert not failures.all_inner_texts(), failures.all_inner_texts()
        return self

    def python(self, expression):
        """The value of an expression in the notebook's kernel, by way of JSON."""
        code = (
            f"__import__('json').dumps({expression}, default=lambda v: v.tolist()).encode().hex()"
        )
        result = self.page.evaluate(
            """async (value) => {
                const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
                const request = kernel.requestExecute({ code: "", user_expressions: { value } });
                return (await request.done).content.user_expressions.value;
            }""",
            code,
        )
        assert result["status"] == "ok", result
        return json.loads(bytes.fromhex(result["data"]["text/plain"].strip("'")))

    def bench(self, place=0):
        bench = self.page.locator(".rs-workbench").nth(place)
        expect(bench.locator(".rs-status")).to_have_attribute("aria-busy", "false", timeout=120_000)
        bench.scroll_into_view_if_needed()
        return bench


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def field(scope, label):
    return scope.get_by_label(label, exact=True).locator("visible=true")


def enter(scope, label, text):
    field(scope, label).fill(text)
    field(scope, label).press("Enter")


def drag(source, target, start=0.5, end=0.5):
    """Drag with the mouse between points that lie some share across two elements."""
    source.scroll_into_view_if_needed()
    mouse, (a, b) = source.page.mouse, (each.bounding_box() for each in (source, target))
    mouse.move(a["x"] + start * a["width"], a["y"] + a["height"] / 2)
    mouse.down()
    mouse.move(b["x"] + end * b["width"], b["y"] + b["height"] / 2, steps=12)
    mouse.up()


def click_lane(bench, part, lane):
    """Wait until the chart has stopped moving, and the pointer is over the lane."""
    # bqplot fits a figure to its height only while in view. Until then its marks lie above it.
    bench.locator(f".rs-{part}").scroll_into_view_if_needed()
    shape = bench.locator(f".rs-{part} .rs-chart .curve .line").nth(lane)
    expect(shape).not_to_have_attribute("d", re.compile(",-"))
    box = shape.bounding_box()
    # A lane reaches far past the chart on both sides. Its middle is where the bars begin.
    shape.click(position={"x": box["width"] / 2 + 20, "y": box["height"] / 2})


def paste(cell, text):
    cell.page.evaluate("text => navigator.clipboard.writeText(text)", text)
    cell.click()
    cell.press("ControlOrMeta+v")
