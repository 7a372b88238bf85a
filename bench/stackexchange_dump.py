"""What a Stack Exchange dump holds, read without any of Teahouse's code."""

import gzip
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree

Row = dict[str, str]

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
