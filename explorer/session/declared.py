"""All that one page accepts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from explorer.session.action import Action
from explorer.session.commands import Command
from explorer.session.settings import Setting

Address = dict[str, str]


@dataclass(frozen=True)
class Declared:
    settings: Mapping[str, Setting[Any]]
    commands: Mapping[str, Command]
    upgrades: tuple[Callable[[Address], Address], ...] = ()

    @staticmethod
    def of(*modules: ModuleType) -> "Declared":
        """The settings and commands that these modules hold, by themselves or in tuples.

        A module's function `upgrade`, if it has one, rewrites other spellings of an address.
        """
        named = [value for module in modules for value in vars(module).values()]
        grouped = [item for value in named if isinstance(value, tuple) for item in value]
        found = dict.fromkeys(x for x in named + grouped if isinstance(x, Setting | Command))
        settings = [value for value in found if isinstance(value, Setting)]
        commands = [value for value in found if isinstance(value, Command)]
        declared = Declared(
            {setting.name: setting for setting in settings},
            {command.name: command for command in commands},
            tuple(module.upgrade for module in modules if hasattr(module, "upgrade")),
        )
        if len(declared.settings) + len(declared.commands) < len(found):
            raise ValueError(f"Two declarations in {modules} have one name.")
        return declared

    def read(self, address: Address) -> Action:
        """What an address asks for."""
        for upgrade in self.upgrades:
            address = upgrade(dict(address))
        linked = {name for name, command in self.commands.items() if command.in_links}
        return Action(
            {name: raw for name, raw in address.items() if name not in linked},
            {name: raw for name, raw in address.items() if name in linked},
        )
