"""A conversation as a setting: how it is stored in the tab and in a link, and its limits.

`[1,["Hi","19556.17.2",0]]` is version 1 with one turn: the message, the token ids of its reply,
and 1 if that reply is still being written.
"""

import json
import re
from dataclasses import dataclass

from core.chat import Turn
from explorer.session.settings import Setting

VERSION = 1
MAX_TURNS = 40
MAX_MESSAGE_CHARS = 10_000
MAX_REPLY_TOKENS = 256
Turns = tuple[Turn, ...]


@dataclass(frozen=True, eq=False)
class Conversation(Setting[Turns]):
    default: Turns = ()

    @property
    def expected(self) -> str:
        return (
            f"a conversation with this model, in format {VERSION}, of up to {MAX_TURNS} messages "
            f"of {MAX_MESSAGE_CHARS:,} characters and replies of {MAX_REPLY_TOKENS} tokens"
        )

    def parse(self, raw: str) -> Turns:
        try:
            stored = json.loads(raw)
        except RecursionError:
            raise ValueError(self.name) from None
        match stored:
            case [version, *turns] if version == VERSION and len(turns) <= MAX_TURNS:
                return tuple(map(_turn, turns))
        raise ValueError(self.name)

    def write(self, value: Turns) -> str:
        turns = ([t.message, ".".join(map(str, t.reply)), int(t.open)] for t in value)
        return json.dumps([VERSION, *turns], separators=(",", ":"), ensure_ascii=False)


def _turn(stored: object) -> Turn:
    match stored:
        case [str(message), str(reply), 0 | 1 as is_open] if len(message) <= MAX_MESSAGE_CHARS:
            message.encode()  # half of a character raises a ValueError
            ids = tuple(map(int, re.findall(r"\d+", reply)))
            if re.fullmatch(rf"(\d{{1,7}}(\.|$)){{0,{MAX_REPLY_TOKENS}}}", reply):
                return Turn(message, ids, bool(is_open))
    raise ValueError("turn")
