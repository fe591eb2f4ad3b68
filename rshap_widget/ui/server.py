"""The Jupyter server's side of the file viewer and the launcher card. It needs no kernel."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler, path_regex
from jupyter_server.utils import url_path_join
from pydantic import TypeAdapter, ValidationError
from tornado import web

from rshap_widget.errors import InputError
from rshap_widget.example import example_notebook
from rshap_widget.question.frozen import Frozen, first_cause
from rshap_widget.session.commands import Remark
from rshap_widget.ui.document import document_view, fingerprint, with_remark
from rshap_widget.ui.served_file import ServedFile


class _SentFile(Frozen):
    name: str
    text: str
    version: int | None = None
    remark: Remark | None = None


class _Handler(APIHandler):
    auth_resource = "contents"

    @contextmanager
    def _refusing_bad_input(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            self._refuse(str(error))
        except ValidationError as error:
            self._refuse(first_cause(error))

    def _refuse(self, reason: str) -> None:
        self.set_status(HTTPStatus.BAD_REQUEST)
        self.finish({"message": reason})

    def _finish_empty(self) -> None:
        self.set_status(HTTPStatus.NO_CONTENT)
        self.finish()

    async def _show(self, content: bytes, name: str, version: int | None) -> None:
        view = await asyncio.to_thread(document_view, content, name, version)
        self.finish(view.model_dump_json())


class ReviewHandler(_Handler):
    """For the server's own files."""

    @web.authenticated
    @authorized
    async def get(self, path: str) -> None:
        """Show the file, unless it still has the fingerprint ``known``."""
        file = ServedFile(self.contents_manager, path)
        self.set_header("Cache-Control", "no-store")
        with self._refusing_bad_input():
            asked = self.get_query_argument("version", "") or None
            version: int | None = TypeAdapter(int | None).validate_python(asked)
            content = await file.read()
            if fingerprint(content) == self.get_query_argument("known", ""):
                self._finish_empty()
            else:
                await self._show(content, file.name, version)

    @web.authenticated
    @authorized
    async def post(self, path: str) -> None:
        file = ServedFile(self.contents_manager, path)
        with self._refusing_bad_input():
            remark: Remark = TypeAdapter(Remark).validate_json(self.request.body)
            await file.change(lambda content: with_remark(content, file.name, remark))
            self._finish_empty()


class TextHandler(_Handler):
    """For files on other drives, which the browser reads and writes. It touches no file."""

    @web.authenticated
    @authorized(action="read")  # type: ignore[untyped-decorator]
    async def post(self) -> None:
        """Show the text or, given a remark, answer with the text that holds it."""
        with self._refusing_bad_input():
            sent = _SentFile.model_validate_json(self.request.body)
            content = sent.text.encode()
            if sent.remark is None:
                await self._show(content, sent.name, sent.version)
            else:
                text = await asyncio.to_thread(with_remark, content, sent.name, sent.remark)
                self.finish({"text": text})


class ExampleHandler(_Handler):
    """The browser saves the notebook, on whichever drive the launcher is in."""

    @web.authenticated
    @authorized
    def get(self) -> None:
        self.finish(example_notebook())


def _load_jupyter_server_extension(server: Any) -> None:
    base = url_path_join(server.web_app.settings["base_url"], "rshap")
    routes = [
        (f"{base}/review{path_regex}", ReviewHandler),
        (f"{base}/text", TextHandler),
        (f"{base}/example", ExampleHandler),
    ]
    server.web_app.add_handlers(".*$", routes)
