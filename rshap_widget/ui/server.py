"""The Jupyter server's side of the file viewer and the launcher card. It needs no kernel."""

import asyncio
from pathlib import Path
from typing import Any

from jupyter_core.utils import ensure_async
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler, path_regex
from jupyter_server.utils import url_path_join
from pydantic import TypeAdapter, ValidationError
from tornado import web

from rshap_widget.errors import InputError
from rshap_widget.example import place_example
from rshap_widget.question.frozen import Frozen, first_cause
from rshap_widget.review import files
from rshap_widget.review.review import Review
from rshap_widget.session.commands import Remark
from rshap_widget.session.discussion import remark_on
from rshap_widget.ui.views.review import ReviewView, review_view


class DocumentView(Frozen):
    report: str
    review: ReviewView


def _document(path: Path, body: bytes | None) -> DocumentView:
    """Open a file, and apply a remark to it as it now stands, so that nobody's is lost."""
    if body is None:
        review = Review.load(path)
    else:
        remark: Remark = TypeAdapter(Remark).validate_json(body)
        with files.lock(path):
            review = remark_on(Review.load(path), remark).save(path)
    return DocumentView(report=review.to_html(), review=review_view(review))


class _FileHandler(APIHandler):
    auth_resource = "contents"

    async def _located(self, path: str, kind: str) -> tuple[Path, bool]:
        """The contents manager refuses what is hidden or outside the server's folder."""
        manager: Any = self.contents_manager
        model = await ensure_async(manager.get(path, content=False, type=kind))
        return Path(manager.root_dir, model["path"]), model["writable"]

    def _refuse(self, reason: str) -> None:
        self.set_status(400)
        self.finish({"message": reason})


class ReviewHandler(_FileHandler):
    async def _respond(self, path: str, body: bytes | None) -> None:
        file, writable = await self._located(path, "file")
        if body is not None and not writable:
            raise web.HTTPError(403, "The file is read-only.")
        try:
            document = await asyncio.to_thread(_document, file, body)
        except (InputError, OSError) as error:
            self._refuse(str(error))
        except ValidationError as error:
            self._refuse(first_cause(error))
        else:
            self.finish(document.model_dump_json())

    @web.authenticated
    @authorized
    async def get(self, path: str) -> None:
        await self._respond(path, None)

    @web.authenticated
    @authorized
    async def post(self, path: str) -> None:
        await self._respond(path, self.request.body)


class ExampleHandler(_FileHandler):
    @web.authenticated
    @authorized
    async def post(self, path: str) -> None:
        folder, _ = await self._located(path, "directory")
        self.finish({"path": f"{path}/{place_example(folder).name}".lstrip("/")})


def _load_jupyter_server_extension(server: Any) -> None:
    handlers = {"review": ReviewHandler, "example": ExampleHandler}
    routes = [
        (url_path_join(server.web_app.settings["base_url"], "rshap", name) + path_regex, handler)
        for name, handler in handlers.items()
    ]
    server.web_app.add_handlers(".*$", routes)
