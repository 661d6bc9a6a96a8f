"""What each command does to a conversation. None needs the model, so none waits for it."""

from core.chat import Turn
from core.sampling import Sampler
from explorer.session.action import Action
from explorer.session.here import Here
from explorer.views.chat import settings as s
from explorer.views.chat.state import locate, swapped
from explorer.views.chat.stored import MAX_MESSAGE_CHARS, MAX_TURNS


def obey(here: Here) -> bool:
    """Carry out the commands that wait, and say whether there were any."""
    requests = here.requests(s.SEND, s.STOP, s.AGAIN, s.TAKE_BACK, s.FORGET, s.SWAP)
    for request in requests:
        turns, also = here[s.TALK], Action()
        match request.command:
            case s.SEND if len(turns) >= MAX_TURNS:
                here.note(f"A chat holds at most {MAX_TURNS} messages. Start a new one.", s.DRAFT)
                also = _into_the_box(here, request.argument)
            case s.SEND if request.argument.strip():
                turns += (Turn(request.argument, open=True),)
            case s.STOP:
                turns = tuple(turn._replace(open=False) for turn in turns)
            case s.AGAIN if turns:
                turns = (*turns[:-1], Turn(turns[-1].message, open=True))
                if here[s.TEMPERATURE]:
                    also = s.SEED.to(Sampler(seed=here[s.SEED]).reseeded(1).seed)
            case s.TAKE_BACK if turns:
                turns, also = turns[:-1], _into_the_box(here, turns[-1].message)
            case s.FORGET:
                turns = turns[1:]
            case s.SWAP if picked := locate(turns, here[s.PICKED]):
                turns = swapped(turns, *picked, request.argument)
        here.complete(request, s.TALK.to(turns) | s.PICKED.reset() | also)
    return bool(requests)


def _into_the_box(here: Here, message: str) -> Action:
    """What is in the box already stays, after the message, as far as there is room."""
    return s.DRAFT.to("\n".join(filter(None, [message, here[s.DRAFT]]))[:MAX_MESSAGE_CHARS])
