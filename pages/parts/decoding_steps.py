"""The steps that /decoding has taken, and the commands that change them."""

from core.branches import Path, ids_of, with_path
from core.sampling import Sampler
from explorer.runtime.writer import Writer
from explorer.session.action import Action
from explorer.session.run import here
from explorer.ui import forms
from explorer.views.decoding import settings as s


def sampler() -> Sampler:
    return Sampler(**forms.values([*s.SAMPLING, s.SEED]))


def steps(writer: Writer) -> Path:
    return writer.with_windows(here().checked(s.STEPS, writer.can_take, s.STEPS.expected))


def tree(writer: Writer) -> tuple[Path, ...]:
    """Every branch that has been tried, the current one included."""
    others = here().checked(s.BRANCHES, lambda b: all(map(writer.can_take, b)), s.BRANCHES.expected)
    return with_path(map(writer.with_windows, others), steps(writer))


def obey(writer: Writer) -> None:
    """Carry out the commands that are waiting."""

    def move_to(path: Path) -> Action:
        others = tuple(branch for branch in with_path(tree(writer), path) if branch != path)
        return s.STEPS.to(path) | s.BRANCHES.to(others)

    with here().visit.lock:
        here().put(move_to(steps(writer)))  # steps from a link keep the window that they came with
    for request in here().requests(s.STEP, s.BACK, s.FORCE, s.GO_TO, s.ROLL):
        match request.command:
            case s.STEP:
                result = move_to(writer.continued(steps(writer), sampler(), request.argument))
            case s.BACK:
                result = move_to(steps(writer)[:-1])
            case s.FORCE:
                result = move_to(writer.forced(steps(writer), ids_of(request.argument)))
            case s.GO_TO:
                result = move_to(request.argument if writer.can_take(request.argument) else ())
            case s.ROLL if here()[s.TEMPERATURE]:
                result = s.SEED.to(sampler().reseeded(1).seed)
            case _:
                result = s.TEMPERATURE.to(s.WARM)
        here().complete(request, result)
