"""The real app's script, with no browser, and ways to read what it drew."""

import io
import json
from contextlib import redirect_stdout
from html.parser import HTMLParser
from unittest import mock

import torch

from explorer.serve.visitor import Visitor
from explorer.session.action import Action
from explorer.site import PAGES
from explorer.ui.frames import offer
from explorer.ui.settings import REVEALED


class Element:
    """A parsed element, with what a test asks of one."""

    def __init__(self, tag, attributes=()):
        self.tag, self.attributes, self.children = tag, dict(attributes), []

    def __eq__(self, other):
        return vars(self) == vars(other) if isinstance(other, Element) else NotImplemented

    def __repr__(self):
        return f"<{self.tag} {str(self.attributes)[:200]}>{self.text[:200]}"

    @property
    def text(self):
        return "".join(c if isinstance(c, str) else c.text for c in self.children)

    @property
    def action(self):
        return Action.from_json(json.loads(self.attributes["data-action"]))

    def walk(self):
        for child in self.children:
            if isinstance(child, Element):
                yield child
                yield from child.walk()

    def all(self, selector):
        """By `tag`, `#id` or `.class.class`, with spaces between for descendants."""
        first, _, rest = selector.partition(" ")
        found = [element for element in self.walk() if element._matches(first)]
        return [inner for outer in found for inner in outer.all(rest)] if rest else found

    def _matches(self, selector):
        if selector.startswith("#"):
            return self.attributes.get("id") == selector[1:]
        tag, *classes = selector.split(".")
        own = self.attributes.get("class", "").split()
        return tag in ("", self.tag) and set(classes) <= set(own)


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("root")]

    def handle_starttag(self, tag, attributes):
        self.open[-1].children.append(element := Element(tag, attributes))
        if tag not in ("input", "img", "wbr", "br"):
            self.open.append(element)

    def handle_endtag(self, _):
        self.open.pop()

    def handle_data(self, data):
        self.open[-1].children.append(data)


def parse(html):
    parser = _Parser()
    parser.feed(html)
    return parser.open[0]


class Student(Visitor):
    def _run(self):
        super()._run()
        self.root = parse(self.html)
        self.text = self.root.text
        assert "Something went wrong" not in self.text and not self.app.exception

    def open(self, page, **settings):
        """Follow a link within the app. That is quicker than a new visit, and keeps the models."""
        address = Action({name: str(value) for name, value in settings.items()})
        return self.act(address | REVEALED.reset(), to=page)

    def texts(self, selector):
        return [element.text.strip() for element in self.root.all(selector)]

    def click(self, name):
        """Press the first thing whose words or label start with `name`."""
        for element in self.root.walk():
            if "data-action" in element.attributes:
                said = element.attributes.get("aria-label") or element.text
                if said.startswith(name):
                    return self.act(element.action, to=element.attributes.get("data-page"))
        raise LookupError(f"Nothing to click is named {name}.")

    @property
    def verdict(self):
        return " ".join(self.texts(".verdict"))

    @property
    def notes(self):
        return " ".join(self.texts(".notes p") + self.texts(".problem"))

    @property
    def address(self):
        given = self.app.query_params.items()
        return {name: raw if isinstance(raw, str) else raw[-1] for name, raw in given}

    @property
    def figures(self):
        return [json.loads(plot.attributes["figure"]) for plot in self.root.all("x-plot")]

    @property
    def frames(self):
        sent = next(block["frames"] for block in self.blocks if "frames" in block)
        return [(Action.from_json(action), parse(html)) for action, html in sent]


def visit(page, **settings):
    student = Student(page, settings)
    assert student.texts("h1") == [PAGES[page].title]
    return student


def assert_sample_prints_the_result(page, **settings):
    student = visit(page, panel="code", **settings)
    with redirect_stdout(io.StringIO()) as printed, torch.enable_grad():
        exec(student.app.code[0].value, {})
    assert [printed.getvalue().strip()] == student.texts("samp")


def assert_frames_equal_answers(page, **settings):
    """Each frame that is sent ahead holds just what the server answers to its action."""
    with mock.patch("explorer.ui.frames.offer", offer):
        student = visit(page, **settings)
    frames, address = student.frames, student.address
    assert frames
    changed = set()
    for action, frame in frames:
        if changed != set(action.set) or action.do:  # else it overwrites the last one
            student.open(page, **address)
        student.act(action)
        changed = None if action.do else set(action.set)
        for element in frame.children:
            assert student.root.all(f"#{element.attributes['id']}") == [element], action
