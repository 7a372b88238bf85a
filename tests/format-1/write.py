"""Writes the files of this folder. Its argument is the `teahouse` command of commit 08f7cc6."""

import gzip
import json
import sqlite3
import subprocess
import sys
import tempfile
import urllib.request
from functools import cache
from pathlib import Path

PROGRAM = sys.argv[1]
USERS = ["ann", "bo", "cy", "di", "ed", "fay", "gus"]
NOW = "2030-06-10T12:11:00Z"


@cache
def token(user):
    roles = ["--role", "service", "--role", "operator"] if user == "host" else []
    return subprocess.check_output([PROGRAM, "token", user, *roles], text=True).strip()


def call(user, method, path, body=None):
    headers = {"Authorization": f"Bearer {token(user)}"} if user else {}
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url + path, data, headers, method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.loads(response.read() or "null")


def run(path="/_local/drain"):
    assert call(None, "POST", path, {})["dead_letters"] == 0


def load(records):
    for start in range(0, len(records), 100):
        report = call("host", "POST", "/v1/import", {"records": records[start : start + 100]})
        assert "refused" not in json.dumps(report), report
    run()


def items(user, path):
    found, cursor = [], ""
    while cursor is not None:
        page = call(user, "GET", f"{path}{'&' if '?' in path else '?'}cursor={cursor}")
        found, cursor = found + page["items"], page["next_cursor"]
    return found


def history():
    """Imported records. Some of the likes are dated before the item that they are on."""

    def at(minute):
        return {"created_at": f"2030-06-10T11:{minute:02}:00Z"}

    def by(number):
        return {"author": USERS[number % 7], "text": f"**Tea** 茶 {number}", **at(number + 5)}

    yield from ({"type": "user", "id": user, "name": f"{user.title()} 茶"} for user in USERS)
    for follower in ["ann", "bo", "cy"]:
        for followed in ["di", "ed", "fay", "gus"][: 4 if follower == "ann" else 1]:
            yield {"type": "follow", "follower": follower, "followed": followed, **at(0)}
    for n in range(14):
        yield {"type": "post", "external_id": f"p{n}", "section": "tea", **by(n)}
    for n in range(53):
        on = {"post": "p0"} if n < 45 else {"comment": f"c{n % 3}"}
        circle = {"circle": "green"} if n in range(20, 24) else {}
        yield {"type": "comment", "external_id": f"c{n}", "on": on, **circle, **by(n)}
    for n in range(67):
        on = {"post": f"p{n}"} if n < 14 else {"comment": f"c{n - 14}"}
        for user in (USERS + [f"fan{it}" for it in range(4)])[: n * 5 % 11]:
            yield {"type": "like", "user": user, "on": on, **at(30)}


def fill():
    call(None, "PUT", "/_local/clock", {"now": "2030-06-10T12:00:00Z"})
    call("host", "PUT", "/v1/admin/sections/tea", {"name": "Tea"})
    call("host", "PUT", "/v1/admin/timeline", {"push_max_followers": 2})
    for user in USERS:
        call(user, "GET", "/v1/me")
    load(list(history()))
    posts = [call("host", "GET", f"/v1/threads?external_id=p{n}")["post"]["id"] for n in range(14)]
    thread = f"/v1/posts/{posts[0]}/comments"
    comments = [it["id"] for it in reversed(items(None, f"{thread}?sort=new"))]
    call("ed", "POST", "/v1/posts", {"share_of": posts[1], "text": "Shared", "section": "tea"})
    call("cy", "DELETE", f"/v1/posts/{posts[9]}")
    call("bo", "DELETE", f"/v1/comments/{comments[1]}")
    call("di", "DELETE", f"/v1/comments/{comments[10]}")
    call("ed", "PATCH", f"/v1/posts/{posts[11]}", {"text": "Edited 改"})
    call("ann", "PUT", "/v1/mutes/cy")
    call("bo", "PUT", "/v1/blocks/ed")
    call("ann", "DELETE", "/v1/following/fay")
    call("host", "PUT", "/v1/admin/moderation/bans/gus", {"reason": "Spam"})
    run()
    call(None, "PUT", "/_local/clock", {"now": "2030-06-10T12:10:00Z"})
    run("/_local/run/score-aggregate")
    call(None, "PUT", "/_local/clock", {"now": NOW})

    public = ["/v1/feed", "/v1/feed?sort=new", "/v1/sections/tea/posts", "/v1/users/ed/posts"]
    public += [f"{thread}?sort=new", f"{thread}?sort=hot", f"{thread}?sort=new&circle=green"]
    public += [f"/v1/comments/{comment}/replies" for comment in comments[:2]]
    reads = [(user, path) for user in [None, "ann", "bo", "ed"] for path in public]
    reads += [(user, path) for user in ["ann", "bo"] for path in ["/v1/timeline", "/v1/me/likes"]]
    answers = [{"user": user, "path": path, "items": items(user, path)} for user, path in reads]
    run()
    return {"now": NOW, "thread": f"{thread}?sort=new", "answers": answers}


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    command = [PROGRAM, "local", "--port", "0", "--manual-schedules", "--data", scratch]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as stack:
        url = stack.stdout.readline().split()[-1]
        try:
            (folder / "answers.json").write_text(json.dumps(fill()))
        finally:
            stack.terminate()
    tables = sqlite3.connect(folder / "tables.sqlite")
    tables.execute("VACUUM")
    tables.close()
    for name in ["tables.sqlite", "runner.json", "answers.json"]:
        packed = gzip.compress((folder / name).read_bytes(), mtime=0)
        Path(__file__).with_name(f"{name}.gz").write_bytes(packed)
