"""Import a Stack Exchange dump into a fresh local stack, and check the result against the dump.

Usage: python3 bench/check_stackexchange.py target/release/teahouse DUMP_FOLDER

The expected counts, scores and points are computed here, from the XML alone.
"""

import gzip
import json
import math
import subprocess
import sys
import time
import urllib.request
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

Row = dict[str, str]
Json = Any

RATES_AND_CAPS = {
    "post": (5, 25),
    "comment": (2, 20),
    "like_received": (1, 200),
    "comment_received": (1, 50),
}


def read(folder: Path, name: str) -> list[Row]:
    plain = folder / f"{name}.xml"
    with plain.open("rb") if plain.exists() else gzip.open(f"{plain}.gz") as file:
        return [row.attrib for row in ElementTree.parse(file).getroot()]


def created(row: Row) -> datetime:
    return datetime.fromisoformat(row["CreationDate"]).replace(tzinfo=UTC)


def author(row: Row) -> str:
    """A member's number or, for someone whose account is gone, a name."""
    member = row.get("OwnerUserId") or row.get("UserId")
    return member or "guest " + row.get("OwnerDisplayName", row.get("UserDisplayName", ""))


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"{what}: found {found}, expected {wanted}")


class Dump:
    def __init__(self, folder: Path) -> None:
        self.posts = {r["Id"]: r for r in read(folder, "Posts") if r["PostTypeId"] in ("1", "2")}
        self.questions = {key: r for key, r in self.posts.items() if r["PostTypeId"] == "1"}
        comments = [r for r in read(folder, "Comments") if r["PostId"] in self.posts]
        answers = [r for r in self.posts.values() if r["PostTypeId"] == "2"]
        self.under: dict[str, list[Row]] = {key: [] for key in self.posts}
        for row in sorted(answers + comments, key=created):
            self.under[row.get("ParentId") or row["PostId"]].append(row)
        votes = read(folder, "Votes")
        self.votes = [r for r in votes if r["VoteTypeId"] == "2" and r["PostId"] in self.posts]
        self.likes = Counter(vote["PostId"] for vote in self.votes)

    def replies(self, row: Row) -> list[Row]:
        return self.under[row["Id"]] if "ParentId" in row else []

    def comment_count(self, question: str) -> int:
        return sum(1 + len(self.replies(row)) for row in self.under[question])

    def hot(self, now: datetime) -> list[tuple[str, float]]:
        scored = []
        for key, row in self.questions.items():
            hours = (now - created(row)) / timedelta(hours=1)
            engagement = max(self.likes[key] + 3 * self.comment_count(key), 3 if hours < 2 else 0)
            if 0 <= hours <= 7 * 24 and engagement:
                scored.append((engagement * 0.95**hours, created(row), key))
        return [(key, score) for score, _, key in sorted(scored, reverse=True)]

    def points(self) -> Counter[str]:
        awards = [(author(row), "post", row) for row in self.questions.values()]
        awards += [(author(self.posts[v["PostId"]]), "like_received", v) for v in self.votes]
        for key, rows in self.under.items():
            recipient = author(self.posts[key])
            awards += [(author(row), "comment", row) for row in rows]
            awards += [(recipient, "comment_received", r) for r in rows if author(r) != recipient]
        totals: Counter[str] = Counter()
        daily = Counter((user, action, created(row).date()) for user, action, row in awards)
        for (user, action, _), count in daily.items():
            rate, cap = RATES_AND_CAPS[action]
            totals[user] += min(cap, rate * count)
        return totals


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


def key_of(post: Json) -> str:
    return str(post["external_id"].rsplit(":", 1)[1])


def check_counts(dump: Dump, api: Api) -> None:
    def times(items: list[Json]) -> list[datetime]:
        return [datetime.fromisoformat(item["created_at"]) for item in items]

    posts = list(api.items("/v1/sections/imported/posts?sort=new"))
    expect("posts", sorted(map(key_of, posts)), sorted(dump.questions))
    comments = likes = 0
    for post in posts:
        key = key_of(post)
        expect(f"likes of {key}", post["like_count"], dump.likes[key])
        expect(f"comment count of {key}", post["comment_count"], dump.comment_count(key))
        thread = list(api.items(f"/v1/posts/{post['id']}/comments?sort=old"))
        expect(f"thread of {key}", times(thread), [created(row) for row in dump.under[key]])
        comments, likes = comments + len(thread), likes + post["like_count"]
        for comment, row in zip(thread, dump.under[key], strict=True):
            wanted = dump.likes[row["Id"]] if "ParentId" in row else 0
            expect(f"likes of {row['Id']}", comment["like_count"], wanted)
            replies = list(api.items(f"/v1/comments/{comment['id']}/replies?"))
            expect(f"replies to {row['Id']}", times(replies), list(map(created, dump.replies(row))))
            comments, likes = comments + len(replies), likes + comment["like_count"]
    print(f"{len(posts)} posts, {comments} comments and {likes} likes equal the dump's")


def check_hot_list(dump: Dump, api: Api, now: datetime) -> None:
    api.call("PUT", "/_local/clock", {"now": now.isoformat()})
    api.drain("/_local/run/score-aggregate")
    found, wanted = list(api.items("/v1/sections/imported/posts?sort=hot")), dump.hot(now)
    expect("hot order", list(map(key_of, found)), [key for key, _ in wanted])
    error = max(
        abs(post["score"] / score - 1) for post, (_, score) in zip(found, wanted, strict=True)
    )
    # The clock runs on between being set and being read.
    expect("hot scores agree", math.isclose(error, 0, abs_tol=1e-4), True)
    print(f"the hot list of {len(found)} equals the formula; scores differ by at most {error:.0e}")


def check_timeline(dump: Dump, api: Api) -> None:
    [(user, _)] = Counter(map(author, dump.questions.values())).most_common(1)
    api.call("PUT", f"/v1/following/stackexchange:{user}")
    api.drain()
    own = sorted((r for r in dump.questions.values() if author(r) == user), key=created)
    expect("timeline", list(map(key_of, api.items("/v1/timeline?"))), [r["Id"] for r in own[::-1]])
    print(f"a new follower of the busiest author sees all {len(own)} of their posts, in order")


def check_points(dump: Dump, api: Api, now: datetime) -> None:
    api.call("PUT", "/_local/clock", {"now": now.isoformat()})
    started = time.monotonic()
    api.drain("/_local/run/daily-points")
    seconds = time.monotonic() - started
    members = {user: total for user, total in dump.points().items() if " " not in user}
    for user, total in members.items():
        expect(
            f"points of {user}", api.call("GET", f"/v1/users/stackexchange:{user}")["points"], total
        )
    print(f"{sum(members.values())} points of {len(members)} members settled in {seconds:.1f} s")


def main(teahouse: str, folder: str) -> None:
    def run(*arguments: str) -> str:
        return subprocess.check_output([teahouse, *arguments], text=True).strip()

    dump = Dump(Path(folder))
    last_post = max(map(created, dump.questions.values()))
    local = [teahouse, "local", "--port", "0", "--manual-schedules"]
    with subprocess.Popen(local, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(server.stdout or iter([""])).split()[-1]
            api, token = Api(url, run("token", "reader")), run("token", "host", "--role", "service")
            for attempt in ("import", "second import"):
                api.call("DELETE", "/_local/meter")
                started = time.monotonic()
                print(
                    run(
                        "import",
                        "stackexchange",
                        folder,
                        "--url",
                        url,
                        "--token",
                        token,
                        "--with-points",
                    )
                )
                accepted = time.monotonic() - started
                api.drain()
                drained, meter = time.monotonic() - started, api.call("GET", "/_local/meter")
                print(
                    f"{attempt}: accepted in {accepted:.1f} s, drained in {drained:.1f} s,",
                    f"{meter['write_units']:.0f} write units, ${meter['usd']:.3f}",
                )
            expect("writes of a second import", meter["write_units"], 0)
            check_counts(dump, api)
            check_hot_list(dump, api, last_post + timedelta(hours=1))
            check_points(dump, api, max(last_post, *map(created, dump.votes)) + timedelta(days=2))
            check_timeline(dump, api)
        finally:
            server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
