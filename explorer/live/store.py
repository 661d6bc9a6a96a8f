"""The instructor's key, the classes and their votes, in a file that outlives the server.

A voter is a random name that a browser keeps. Nothing else about a student is stored.
"""

import json
import os
import secrets
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from core.errors import InputError

VERSION = 1
MAX_VOTERS = 5_000  # at one stop
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # with no vowel, a code spells no word and holds no O or I
_TABLES = f"""
    CREATE TABLE IF NOT EXISTS instructor (one INTEGER PRIMARY KEY, key TEXT);
    CREATE TABLE IF NOT EXISTS classes (code TEXT PRIMARY KEY, stop TEXT, begun TEXT);
    CREATE TABLE IF NOT EXISTS questions (
        code TEXT, stop TEXT, title TEXT, ask TEXT, choices TEXT, closed INTEGER, answer TEXT,
        PRIMARY KEY (code, stop));
    CREATE TABLE IF NOT EXISTS votes (
        code TEXT, stop TEXT, voter TEXT, choice TEXT, PRIMARY KEY (code, stop, voter));
    CREATE INDEX IF NOT EXISTS own_votes ON votes (code, voter);
    PRAGMA user_version = {VERSION};
"""


class Class(NamedTuple):
    code: str
    stop: str  # the key of the one that the instructor is at
    begun: str  # the server's local date and time


class Store:
    """Any thread may use it."""

    def __init__(self, file: Path) -> None:
        self._lock = threading.Lock()
        self._db = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
        if self._run("PRAGMA user_version")[0][0] > VERSION:
            raise InputError(f"{file} is from a newer version of GPT Explorer.")
        self._db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {_TABLES}")
        self._run(
            "INSERT OR IGNORE INTO instructor VALUES (1, ?)", "-".join(map(_letters, [4] * 4))
        )
        self.key: str = self._run("SELECT key FROM instructor")[0][0]

    def is_key(self, given: str | None) -> bool:
        """Whether this is the instructor's key, however its case and hyphens were typed."""
        typed, key = ("".join(filter(str.isalnum, x)).upper() for x in (given or "", self.key))
        return secrets.compare_digest(typed.encode(), key.encode())

    def begin(self, stop: str) -> str:
        """Start a class at a stop, and return its code."""
        while self.find(code := _letters(5)):
            pass
        now = "strftime('%Y-%m-%d %H:%M', 'now', 'localtime')"
        self._run(f"INSERT INTO classes VALUES (?, ?, {now})", code, stop)
        return code

    def find(self, typed: str) -> Class | None:
        code = "".join(filter(str.isalnum, typed)).upper()
        found = self._run("SELECT * FROM classes WHERE code = ?", code)
        return Class(*found[0]) if found else None

    def classes(self) -> list[Class]:
        """The newest comes first."""
        return [Class(*row) for row in self._run("SELECT * FROM classes ORDER BY rowid DESC")]

    def move(self, code: str, stop: str) -> None:
        self._run("UPDATE classes SET stop = ? WHERE code = ?", stop, code)

    def ask(self, code: str, stop: str, title: str, ask: str, choices: dict[str, str]) -> None:
        """Open a stop's vote, unless it is closed. Its file may have changed since a restart."""
        row = code, stop, title, ask, json.dumps(choices)
        self._run(
            """INSERT INTO questions VALUES (?1, ?2, ?3, ?4, ?5, 0, NULL) ON CONFLICT (code, stop)
            DO UPDATE SET title = ?3, ask = ?4, choices = ?5 WHERE NOT closed""",
            *row,
        )

    def close(self, code: str, stop: str, answer: str | None = None) -> None:
        """End a stop's vote for good. Its right `answer` may come later."""
        closing = "UPDATE questions SET closed = 1, answer = coalesce(?, answer)"
        self._run(f"{closing} WHERE code = ? AND stop = ?", answer, code, stop)

    def closed(self, code: str) -> list[str]:
        found = self._run("SELECT stop FROM questions WHERE code = ? AND closed", code)
        return [stop for (stop,) in found]

    def vote(self, code: str, stop: str, voter: str, choice: str) -> None:
        """Count a choice in place of the voter's last, if the stop is open and offers it."""
        self._run(
            """INSERT OR REPLACE INTO votes SELECT code, stop, ?3, ?4
            FROM questions, json_each(questions.choices)
            WHERE code = ?1 AND stop = ?2 AND NOT closed AND json_each.key = ?4
            AND (SELECT count(*) FROM votes WHERE code = ?1 AND stop = ?2) < ?5""",
            *(code, stop, voter, choice, MAX_VOTERS),
        )

    def awaits(self, code: str, stop: str, voter: str) -> bool:
        """Whether a stop's vote is open, and the voter has not yet answered."""
        asking = "SELECT 1 FROM questions WHERE code = ? AND stop = ? AND NOT closed"
        return bool(self._run(asking, code, stop)) and stop not in self.votes_of(code, voter)

    def votes_of(self, code: str, voter: str) -> dict[str, str]:
        return dict(
            self._run("SELECT stop, choice FROM votes WHERE code = ? AND voter = ?", code, voter)
        )

    def tallies(self, code: str) -> dict[str, dict[str, int]]:
        """For each stop, how many made each choice."""
        found: dict[str, dict[str, int]] = defaultdict(dict)
        counting = "SELECT stop, choice, count(*) FROM votes WHERE code = ? GROUP BY stop, choice"
        for stop, choice, votes in self._run(counting, code):
            found[stop][choice] = votes
        return found

    def results(self, code: str) -> Iterator[list[str | int]]:
        """A row of headings, then a row for each choice of each question that was asked."""
        yield ["id", "stop", "question", "choice", "right", "votes"]
        tallies = self.tallies(code)
        asked = "SELECT stop, title, ask, choices, answer FROM questions WHERE code = ?"
        for stop, title, ask, choices, answer in self._run(f"{asked} ORDER BY rowid", code):
            for name, says in json.loads(choices).items():
                right = "" if answer is None else "yes" if name == answer else "no"
                yield [stop, title, ask, says, right, tallies[stop].get(name, 0)]

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(statement, values).fetchall()


@cache
def store() -> Store:
    folder = Path(os.environ.get("GPT_EXPLORER_HOME") or "~/.gpt-explorer")
    try:
        folder = folder.expanduser()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "classes.db").touch(mode=0o600)
        return Store(folder / "classes.db")
    except (OSError, RuntimeError, sqlite3.Error) as error:
        raise InputError(
            f"Live classes are off, as they cannot be kept in {folder}: {error}. "
            "Set GPT_EXPLORER_HOME to a folder that can be written to."
        ) from None


def _letters(count: int) -> str:
    return "".join(secrets.choice(_LETTERS) for _ in range(count))
