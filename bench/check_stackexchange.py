"""Import a Stack Exchange dump into a fresh local stack, and check the result against the dump.

Usage: python3 bench/check_stackexchange.py target/release/teahouse DUMP_FOLDER

The expected counts, scores and points are computed here, from the XML alone.
"""

import subprocess
import sys
import time
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from hot_lists import check_hot_lists
from local_stack import Api, Json, expect, key_of
from stackexchange_dump import Dump, author, created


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


def check_timeline(dump: Dump, api: Api) -> None:
    [(user, _)] = Counter(map(author, dump.questions.values())).most_common(1)
    api.call("PUT", f"/v1/following/stackexchange:{user}")
    api.drain()
    own = sorted((r for r in dump.questions.values() if author(r) == user), key=created)
    expect("timeline", list(map(key_of, api.items("/v1/timeline?"))), [r["Id"] for r in own[::-1]])
    print(f"a new follower of the busiest author sees all {len(own)} of their posts, in order")


def check_points(dump: Dump, api: Api, now: datetime) -> None:
    api.set_clock(now)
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
            operators = [Api(url, run("token", name, "--role", "operator")) for name in "ab"]
            check_hot_lists(dump, *operators)
            check_points(dump, api, max(last_post, *map(created, dump.votes)) + timedelta(days=2))
            check_timeline(dump, api)
        finally:
            server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
