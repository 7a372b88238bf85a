"""Imports Reddit comments into a local stack, and checks that every parent link comes back."""

import argparse
import bz2
import json
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from local_stack import Api, Json, expect

BATCH = 100


def read(files: list[Path]) -> dict[str, Json]:
    """Comments by their full names, such as `t1_c2715`."""
    comments = {}
    for file in files:
        with (bz2.open if file.suffix == ".bz2" else open)(
            file, "rt", encoding="utf-8-sig"
        ) as lines:
            for number, line in enumerate(lines, 1):
                try:
                    if line.strip():
                        comment = json.loads(line)
                        comments[f"t1_{comment['id']}"] = {**comment, "time": time_of(comment)}
                except (ValueError, KeyError, TypeError) as error:
                    sys.exit(f"{file}, line {number}: is not a Pushshift comment: {error!r}")
    if not comments:
        sys.exit("the files hold no comments")
    return comments


def stand_ins(comments: dict[str, Json]) -> dict[str, Json]:
    """A deleted top-level comment for each parent that the files lack."""
    return {
        reply["parent_id"]: {**reply, "parent_id": reply["link_id"], "body": "", "missing": True}
        for reply in comments.values()
        if reply["parent_id"] not in comments and reply["parent_id"] != reply["link_id"]
    }


def depth_of(name: str, comments: dict[str, Json]) -> int:
    depth = 0
    while name in comments:
        name, depth = comments[name]["parent_id"], depth + 1
    return depth


def time_of(comment: Json) -> str:
    return datetime.fromtimestamp(int(comment["created_utc"]), UTC).isoformat()


def records(comments: dict[str, Json]) -> Iterator[Json]:
    """Each comment's author is named after it, which tells it from all others when it is read."""
    for link, comment in {it["link_id"]: it for it in comments.values()}.items():
        post = {"type": "post", "external_id": link, "author": "reddit"}
        yield {**post, "created_at": comment["time"]}
    for name in sorted(comments, key=lambda name: depth_of(name, comments)):
        comment = comments[name]
        parent = comment["parent_id"]
        yield {
            "type": "comment",
            "external_id": name,
            "on": {"comment" if parent in comments else "post": parent},
            "author": name,
            "text": comment["body"],
            "status": "deleted" if comment.get("missing") else "published",
            "created_at": comment["time"],
        }


def check_list(
    api: Api, path: str, parent: str, parent_id: str | None, comments: dict[str, Json]
) -> Iterator[str]:
    """Checks that a list holds only replies to `parent`, and yields every name in it and below."""
    for item in api.items(path):
        replies = f"/v1/comments/{item['id']}/replies?"
        if item["author"]:
            name = item["author"]["id"]
        else:
            # A tombstone has no author, and is known by a reply that names it.
            name = comments[next(api.items(replies))["author"]["id"]]["parent_id"]
        expect(f"parent of {name}", parent, comments[name]["parent_id"])
        expect(f"parent_id of {name}", item["parent_id"], parent_id)
        expect(f"text of {name}", item["text"] or "", comments[name]["body"])
        yield name
        if item["reply_count"]:
            yield from check_list(api, replies, name, item["id"], comments)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="Pushshift JSON lines, plain or .bz2")
    parser.add_argument("--url", default="http://127.0.0.1:8080")
    parser.add_argument("--token", required=True, help="a token with the service role")
    arguments = parser.parse_args()
    api, comments = Api(arguments.url, arguments.token), read(arguments.files)
    real = len(comments)
    comments |= stand_ins(comments)

    batch = list(records(comments))
    for start in range(0, len(batch), BATCH):
        report = api.call("POST", "/v1/import", {"records": batch[start : start + BATCH]})
        expect("refusals", [it for it in report["outcomes"] if it["outcome"] == "refused"], [])
    api.drain()

    found: Counter[str] = Counter()
    links = {comment["link_id"] for comment in comments.values()}
    for link in links:
        post = api.call("GET", f"/v1/threads?external_id={link}&limit=1")["post"]
        thread = f"/v1/posts/{post['id']}/comments?sort=old"
        names = list(check_list(api, thread, link, None, comments))
        published = [name for name in names if not comments[name].get("missing")]
        expect(f"comment_count of {link}", post["comment_count"], len(published))
        found.update(names)
    expect("comments not found exactly once", [name for name in comments if found[name] != 1], [])
    deepest = max(depth_of(name, comments) for name in comments)
    print(
        f"{real} comments in {len(links)} threads, up to {deepest} deep, and tombstones for "
        f"{len(comments) - real} missing parents: every parent link is intact."
    )


if __name__ == "__main__":
    main()
