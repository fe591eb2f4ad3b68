"""Parts of a Jupyter server as a hub might set it up: no disk, named users, and their rights."""

import asyncio
from datetime import UTC, datetime

from jupyter_server.auth import Authorizer, IdentityProvider, User
from jupyter_server.services.contents.checkpoints import AsyncCheckpoints
from jupyter_server.services.contents.manager import AsyncContentsManager
from tornado import web

NAME = "Grace Hopper"


class Identity(IdentityProvider):
    def generate_anonymous_user(self, handler):
        return User(username="grace", name=NAME)


class Rights(Authorizer):
    """A request may give up rights, by naming in a header the only one that it keeps."""

    def is_authorized(self, handler, user, action, resource):
        return handler.request.headers.get("X-Only", action) == action


class _NoCheckpoints(AsyncCheckpoints):
    async def list_checkpoints(self, path):
        return []

    async def create_checkpoint(self, contents_mgr, path):
        return {"id": "none", "last_modified": datetime.now(UTC)}


class MemoryContents(AsyncContentsManager):
    """One flat folder. It yields on each call, as a manager of a remote store does."""

    def __init__(self, **options):
        super().__init__(checkpoints_class=_NoCheckpoints, **options)
        self._files = {".hidden.rshap": {"type": "file", "format": "text", "content": "{}"}}

    async def is_hidden(self, path):
        return path.strip("/").startswith(".")

    async def file_exists(self, path):
        return path.strip("/") in self._files

    async def dir_exists(self, path):
        return not path.strip("/")

    async def get(self, path, content=True, type=None, format=None):
        path = path.strip("/")
        if not path:
            listing = [await self.get(name, content=False) for name in list(self._files)]
            stored = {"type": "directory", "format": "json", "content": listing}
        elif path in self._files:
            stored = self._files[path]
        else:
            raise web.HTTPError(404)
        await asyncio.sleep(0.01)
        now = datetime.now(UTC)
        return {
            "name": path,
            "path": path,
            "type": stored["type"],
            "created": now,
            "last_modified": now,
            "mimetype": None,
            "writable": not path.startswith("read-only"),
            "format": stored["format"] if content else None,
            "content": stored["content"] if content else None,
        }

    async def save(self, model, path):
        await asyncio.sleep(0.01)
        self._files[path.strip("/")] = model
        return await self.get(path, content=False)
