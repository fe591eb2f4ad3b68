"""A file of the Jupyter server's, read and written through its contents manager."""

import asyncio
import base64
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from jupyter_core.utils import ensure_async
from jupyter_server.services.contents.filemanager import FileContentsManager
from tornado import web

from rshap_widget import limits
from rshap_widget.review import files, turns

_queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


class ServedFile:
    def __init__(self, manager: Any, path: str) -> None:
        self._manager = manager
        self._path = path.strip("/")
        self._queue = _queues.setdefault(self._path, asyncio.Lock())
        self.name = self._path.rpartition("/")[-1]

    async def _model(self, *, content: bool) -> Any:
        """The manager refuses what lies outside its folder. Not every one refuses hidden files."""
        manager = self._manager
        missing = web.HTTPError(404, f"There is no file {self._path}.")
        if not manager.allow_hidden and await ensure_async(manager.is_hidden(self._path)):
            raise missing
        if not await ensure_async(manager.file_exists(self._path)):
            raise missing
        return await ensure_async(manager.get(self._path, content=content, type="file"))

    async def _content(self) -> bytes:
        listed = await self._model(content=False)
        limits.REVIEW_BYTES.check(listed.get("size") or 0)
        model = await self._model(content=True)
        text: str = model["content"]
        return base64.b64decode(text) if model["format"] == "base64" else text.encode()

    def _on_disk(self) -> Path | None:
        """Where a kernel, or another user's server, would find the file."""
        if not isinstance(self._manager, FileContentsManager):
            return None
        path = Path(self._manager.root_dir, self._path).resolve()
        return path if path.is_file() else None

    async def read(self) -> bytes:
        async with self._queue:
            return await self._content()

    async def change(self, edit: Callable[[bytes], str]) -> None:
        """Edit the file as it now stands, with nobody else between the reading and the writing."""
        async with self._queue:
            listed = await self._model(content=False)
            on_disk = self._on_disk()
            if not listed["writable"] or (on_disk and files.is_read_only(on_disk)):
                raise web.HTTPError(403, f"Cannot save {self.name}: it is read-only.")
            with ExitStack() as held:
                if on_disk:
                    await asyncio.to_thread(held.enter_context, turns.turn_in(on_disk.parent))
                text = await asyncio.to_thread(edit, await self._content())
                model = {"type": "file", "format": "text", "content": text}
                await ensure_async(self._manager.save(model, self._path))
