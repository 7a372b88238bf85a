"""A caller of a local stack, and how a check of its answers fails."""

import json
import sys
import urllib.request
from collections.abc import Iterator
from datetime import datetime
from typing import Any

Json = Any


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"{what}: found {found}, expected {wanted}")


class Api:
    def __init__(self, url: str, token: str) -> None:
        self.url, self.token = url, token
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def call(self, method: str, path: str, body: Json = None) -> Json:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self.token}"}
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        with self.opener.open(request) as response:
            return json.loads(response.read() or "null")

    def items(self, path: str) -> Iterator[Json]:
        cursor = ""
        while cursor is not None:
            page = self.call("GET", f"{path}&limit=100&cursor={cursor}")
            yield from page["items"]
            cursor = page["next_cursor"]

    def drain(self, path: str = "/_local/drain") -> None:
        expect("dead letters", self.call("POST", path)["dead_letters"], 0)

    def set_clock(self, now: datetime) -> None:
        self.call("PUT", "/_local/clock", {"now": now.isoformat()})


def key_of(post: Json) -> str:
    """The ID that a post has in the dump."""
    return str(post["external_id"].rsplit(":", 1)[1])
