"""Commands: things to do once, such as taking a step. Unlike a setting, none is kept."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from explorer.session.action import Action
from explorer.session.settings import Scope, Setting


@dataclass(frozen=True, eq=False)
class Command:
    name: str
    argument: Setting[Any] | None = None  # says what it takes, and its default
    _: KW_ONLY
    cancelled_by: tuple[Setting[Any], ...] = ()  # a change to one of these, while it waits
    scope: Scope = Scope.PAGE  # with VISIT, whichever page is open by then carries it out
    in_links: bool = False  # an address may give it
    unfolds: bool = False  # over some seconds, which are worth watching

    def __call__(self, argument: Any = None) -> Action:
        if self.argument is None or argument is None:
            return Action(do={self.name: ""})
        return Action(do={self.name: self.argument.write(argument)})

    def parse(self, raw: str) -> Any:
        if self.argument is None:
            return None
        return self.argument.parse(raw) if raw else self.argument.default


@dataclass(frozen=True, eq=False)
class Request:
    """A command that waits for its page to carry it out."""

    command: Command
    argument: Any
    page: str

    def is_for(self, page: str) -> bool:
        return self.page == page or self.command.scope is Scope.VISIT
