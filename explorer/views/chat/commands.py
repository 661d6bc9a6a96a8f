"""What each command does to a conversation. None needs the model, so none waits for it."""

from typing import NamedTuple

from core.chat import Turn
from core.sampling import Sampler
from explorer.session.action import Action
from explorer.session.commands import Request
from explorer.views.chat import settings as s
from explorer.views.chat.state import locate, swapped
from explorer.views.chat.stored import MAX_MESSAGE_CHARS, MAX_TURNS, Turns

ALL = s.SEND, s.STOP, s.AGAIN, s.TAKE_BACK, s.FORGET, s.SWAP


class Before(NamedTuple):
    """The settings that a command starts from."""

    turns: Turns
    draft: str
    picked: int | None
    sampler: Sampler


def outcome(request: Request, now: Before) -> tuple[Action, str | None]:
    """The changes that a request makes, and any note to show beside the message box."""
    turns, also, note = now.turns, Action(), None
    match request.command:
        case s.SEND if len(turns) >= MAX_TURNS:
            note = f"A chat holds at most {MAX_TURNS} messages. Start a new one."
            also = _into_the_box(now.draft, request.argument)
        case s.SEND if request.argument.strip():
            turns += (Turn(request.argument, open=True),)
        case s.STOP:
            turns = tuple(turn._replace(open=False) for turn in turns)
        case s.AGAIN if turns:
            turns = (*turns[:-1], Turn(turns[-1].message, open=True))
            if now.sampler.temperature:
                also = s.SEED.to(now.sampler.reseeded(1).seed)
        case s.TAKE_BACK if turns:
            turns, also = turns[:-1], _into_the_box(now.draft, turns[-1].message)
        case s.FORGET:
            turns = turns[1:]
        case s.SWAP if picked := locate(turns, now.picked):
            turns = swapped(turns, *picked, request.argument)
    return s.TALK.to(turns) | s.PICKED.reset() | also, note


def _into_the_box(draft: str, message: str) -> Action:
    """What is in the box already stays, after the message, as far as there is room."""
    return s.DRAFT.to("\n".join(filter(None, [message, draft]))[:MAX_MESSAGE_CHARS])
