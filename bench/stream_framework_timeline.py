"""Give Stream-Framework on Redis the work of `teahouse bench timeline`.

It needs `redis-server` on the PATH, and starts one of its own. docs/benchmarks.md says how to
install the library. Fan-out tasks run in this process, with no broker, which favours it.
"""

import argparse
import gzip
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, ClassVar

import redis
from celery import Celery
from stream_framework import settings
from stream_framework.activity import Activity
from stream_framework.feed_managers.base import FanoutPriority, Manager
from stream_framework.feeds.redis import RedisFeed
from stream_framework.verbs.base import Add

PAGE = 20
READERS = 200
WIDE_FOLLOWS = 10_000
WIDE_READS = 7
TEXT = "The first flush from the hills is in, and it is very good."

Edges = dict[int, set[int]]


class Inbox(RedisFeed):  # type: ignore[misc]
    key_format = "inbox:%(user_id)s"
    max_length = 1_000


class Outbox(RedisFeed):  # type: ignore[misc]
    key_format = "outbox:%(user_id)s"


class Timelines(Manager):  # type: ignore[misc]
    feed_classes = {"inbox": Inbox}
    user_feed_class = Outbox
    # On the class, because every task pickles the instance.
    followers: ClassVar[Edges] = {}

    def get_user_follower_ids(self, user_id: int) -> dict[str, list[int]]:
        return {FanoutPriority.HIGH: list(self.followers[user_id])}


def read_followers(path: Path) -> Edges:
    followers: Edges = defaultdict(set)
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as lines:
        for line in lines:
            if line.strip() and not line.startswith("#"):
                follower, followed = map(int, line.split())
                if follower != followed:
                    followers[followed].add(follower)
                    followers.setdefault(follower, set())
    return dict(followers)


@contextmanager
def own_redis() -> Iterator[Any]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            if not any("Ready to accept" in line for line in server.stdout or []):
                sys.exit("redis-server did not start")
            settings.STREAM_REDIS_CONFIG["default"]["port"] = port
            yield redis.StrictRedis(host="127.0.0.1", port=port)
        finally:
            server.terminate()


def measure(followers: Edges, posts: int | None, server: Any) -> None:
    Timelines.followers = followers
    dice, accounts = random.Random(1), sorted(followers)
    dice.shuffle(accounts)
    authors = accounts[:posts]
    follows = sum(map(len, followers.values()))
    print(f"{len(accounts)} accounts, {follows} follows, {len(authors)} posts")
    wide_reader = max(accounts) + 1
    famous = sorted(accounts, key=lambda author: (-len(followers[author]), author))[:WIDE_FOLLOWS]
    for author in famous:
        followers[author].add(wide_reader)

    timelines, start, started = Timelines(), datetime(2026, 1, 1), time.perf_counter()
    for number, author in enumerate(authors):
        written = start + timedelta(seconds=number)
        post = Activity(author, Add, number + 1, time=written, extra_context={"text": TEXT})
        timelines.add_user_activity(author, post)
    seconds = time.perf_counter() - started
    additions = server.info("commandstats")["cmdstat_zadd"]["calls"]
    to_wide_reader = len(set(famous).intersection(authors))
    print(f"inbox writes: {additions - len(authors) - to_wide_reader} in {seconds:.1f} s")
    print(f"Redis memory: {server.info('memory')['used_memory'] / 1e6:.0f} MB")

    expected: dict[int, list[int]] = defaultdict(list)
    for author in reversed(authors):
        for reader in followers[author]:
            expected[reader].append(author)

    def first_page_ms(reader: int) -> float:
        started = time.perf_counter()
        page = Inbox(reader)[:PAGE]
        elapsed = time.perf_counter() - started
        if [post.actor_id for post in page] != expected[reader][:PAGE]:
            sys.exit(f"the timeline of {reader} differs from the plain pull answer")
        return elapsed * 1e3

    readers = sorted(accounts, key=lambda reader: len(expected[reader]) < PAGE)[:READERS]
    times = [first_page_ms(reader) for reader in readers]
    slow = statistics.quantiles(times, n=100, method="inclusive")[-1]
    print(f"first page: median {statistics.median(times):.2f} ms, 99th percentile {slow:.2f} ms")
    wide = statistics.median(first_page_ms(wide_reader) for _ in range(WIDE_READS))
    print(f"first page with {len(famous)} follows: median {wide:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path, help="lines of `follower followed`, plain or .gz")
    parser.add_argument("--posts", type=int, help="let only this many accounts post")
    options = parser.parse_args()
    if options.posts is not None and options.posts < 1:
        parser.error("--posts must be at least 1")
    followers = read_followers(options.graph)
    tasks = Celery(broker="memory://")
    tasks.conf.update(task_always_eager=True, task_eager_propagates=True, task_serializer="pickle")
    tasks.conf.update(accept_content=["pickle"])
    with own_redis() as server:
        measure(followers, options.posts, server)


if __name__ == "__main__":
    main()
