"""Where a conversation stands: the text that the model reads, and what each command makes of it."""

from dataclasses import dataclass

from core.chat import Turn, has_ended, prompt_ids
from core.network.model import Model
from core.text.tokens import Ids
from explorer.runtime.memo import remembered
from explorer.views.chat.stored import MAX_REPLY_TOKENS, Turns

_prompt_ids = remembered(prompt_ids)


def locate(turns: Turns, picked: int | None) -> tuple[int, int] | None:
    """The turn and the place in its reply of token `picked`, counted through all the replies."""
    if picked is not None:
        for at, turn in enumerate(turns):
            if picked < len(turn.reply):
                return at, picked
            picked -= len(turn.reply)
    return None


def swapped(turns: Turns, at: int, place: int, token: int) -> Turns:
    """The conversation up to a token of reply `at`, with `token` in its place, to carry on from."""
    return (*turns[:at], Turn(turns[at].message, (*turns[at].reply[:place], token), open=True))


@dataclass(frozen=True)
class Chat:
    """A conversation with a model, in a context of `limit` tokens."""

    model: Model
    turns: Turns
    system: str
    limit: int
    picked: tuple[int, int] | None = None  # a turn, and a place in its reply

    @property
    def at(self) -> int:
        """The turn in view: the picked one, or else the first that is open, or else the last."""
        first_open = (at for at, turn in enumerate(self.turns) if turn.open)
        return self.picked[0] if self.picked else next(first_open, len(self.turns) - 1)

    @property
    def prompt(self) -> Ids:
        """What the model reads before that turn's reply. With no turns, it is the bare template."""
        message = self.turns[self.at].message if self.turns else ""
        return _prompt_ids(self.model, (*self.turns[: self.at], Turn(message)), self.system)

    @property
    def reply(self) -> Ids:
        """That turn's reply, up to the picked token if there is one."""
        reply = self.turns[self.at].reply if self.turns else ()
        return reply[: self.picked[1]] if self.picked else reply

    @property
    def ids(self) -> Ids:
        return self.prompt + self.reply

    @property
    def is_full(self) -> bool:
        return len(self.ids) >= self.limit

    @property
    def is_writing(self) -> bool:
        """Whether the turn in view gets another token. A full context makes it wait."""
        return bool(self.turns) and self.turns[self.at].open and not self.is_full

    def with_reply(self, reply: Ids) -> Turns:
        """The turns, with this as the reply in view."""
        turn = Turn(self.turns[self.at].message, reply, open=not self.is_over(reply))
        return (*self.turns[: self.at], turn, *self.turns[self.at + 1 :])

    def is_over(self, reply: Ids) -> bool:
        return has_ended(self.model, reply) or len(reply) >= MAX_REPLY_TOKENS
