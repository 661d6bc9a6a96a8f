"""A visitor with no browser: the real app's script, run for an address and then for clicks."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from streamlit.testing.v1 import AppTest

from explorer.lessons.rehearsal import messages_in
from explorer.session import messages
from explorer.session.action import Action
from explorer.site import PAGES


class Visitor:
    def __init__(self, page: str, settings: Mapping[str, Any]) -> None:
        self.app = AppTest.from_file(Path(__file__).with_name("script.py"), default_timeout=600)
        self.app.query_params["text"] = ""  # a first, empty run makes the pages' addresses known
        self.app.run().query_params.clear()
        del self.app.session_state["visit"]
        self.app.query_params.update({name: str(value) for name, value in settings.items()})
        self.app.switch_page(str(PAGES[page].script))
        self._run()

    def act(self, *actions: Action, to: str | None = None) -> Self:
        """Send actions as the browser would, in one message. With `to`, they lead to that page."""
        visit = self.app.session_state["visit"]
        sent = [
            {"seq": visit.seq + number, "on": visit.page, "to": to, **action.as_json()}
            for number, action in enumerate(actions or [Action()], 1)
        ]
        messages.receive(visit, {"visit": visit.id, "actions": sent})
        self.app.switch_page(str(PAGES[visit.page].script))
        self._run()
        return self

    @property
    def problems(self) -> list[str]:
        """What the page says in place of a picture."""
        return [*messages_in(self.html), *(error.message for error in self.app.exception)]

    def _run(self) -> None:
        self.blocks = [
            json.loads(block.proto.json) for block in self.app.run().get("bidi_component")
        ]
        self.html = "".join(block.get("html", "") for block in self.blocks)
