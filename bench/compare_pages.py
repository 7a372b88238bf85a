"""Time uncached pages on several builds of `teahouse`, by turns in one run.

Each build gets the same site: a reader who follows 20 authors, and a thread in which each of them
has commented three times. The clock moves on before each read, so that every cache has expired.
"""

import argparse
import http.client
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from local_stack import Api, Json, expect

START = datetime(2030, 6, 10, 12, tzinfo=UTC)
AUTHORS = [f"author{number}" for number in range(20)]
TEXT = "The **first flush** from the hills is in, and it is very good. 今年的新茶到了。"
PAGES = {
    "A thread, anonymous": ("/v1/posts/{post}/comments", False),
    "A thread, signed in": ("/v1/posts/{post}/comments", True),
    "A timeline": ("/v1/timeline", True),
    "The hot feed, signed in": ("/v1/feed", True),
}


def records() -> Iterator[Json]:
    for number, author in enumerate(AUTHORS * 3):
        written = (START - timedelta(minutes=90 - number)).isoformat()
        item = {"author": author, "text": TEXT, "created_at": written}
        yield {"type": "post", "external_id": f"p{number}", "section": "tea", **item}
        yield {"type": "comment", "external_id": f"c{number}", "on": {"post": "p0"}, **item}
        yield {"type": "like", "user": "fan", "on": {"post": f"p{number}"}, "created_at": written}
        yield {"type": "follow", "follower": "reader", "followed": author, "created_at": written}


class Site:
    def __init__(self, program: str, url: str) -> None:
        def token(*arguments: str) -> str:
            return subprocess.check_output([program, "token", *arguments], text=True).strip()

        self.host = Api(url, token("host", "--role", "service", "--role", "operator"))
        self.reader = Api(url, token("reader"))
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc)
        self.now = START
        self.host.set_clock(START)
        self.host.call("PUT", "/v1/admin/sections/tea", {"name": "Tea"})
        self.reader.call("GET", "/v1/me")
        for record in records():
            self.host.call("POST", "/v1/import", {"records": [record]})
        self.host.drain()
        self.host.drain("/_local/run/score-aggregate")
        self.post = self.host.call("GET", "/v1/threads?external_id=p0")["post"]["id"]

    def read(self, path: str, is_signed_in: bool) -> tuple[float, float]:
        """The milliseconds and the read units of one page."""
        self.now += timedelta(seconds=10)
        self.host.set_clock(self.now)
        self.host.call("DELETE", "/_local/meter")
        headers = {"Authorization": f"Bearer {self.reader.token}"} if is_signed_in else {}
        began = time.perf_counter()
        self.connection.request("GET", path.format(post=self.post), headers=headers)
        body = self.connection.getresponse().read()
        milliseconds = (time.perf_counter() - began) * 1000
        expect("items on a page", body.count(b'"html"'), 20)
        return milliseconds, self.host.call("GET", "/_local/meter")["read_units"]


@contextmanager
def running(program: str) -> Iterator[Site]:
    command = [program, "local", "--port", "0", "--manual-schedules"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield Site(program, process.stdout.readline().split()[-1])
        finally:
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", help="release builds of `teahouse`")
    parser.add_argument("--samples", type=int, default=300)
    arguments = parser.parse_args()
    with ExitStack() as stack:
        sites = [stack.enter_context(running(program)) for program in arguments.programs]
        for name, page in PAGES.items():
            rounds = [[site.read(*page) for site in sites] for _ in range(arguments.samples)]
            for program, reads in zip(arguments.programs, zip(*rounds, strict=True), strict=True):
                milliseconds, units = map(statistics.median, zip(*reads, strict=True))
                print(f"{name}, {program}: {milliseconds:.2f} ms, {units} read units")


if __name__ == "__main__":
    main()
