"""What the browser sends: numbered actions, each of which is taken in once, and in order.

The browser also keeps a copy of every page's settings, and brings it back after a reload or a
restart. `assets/outbox.js` and `assets/copy.js` are the other side.
"""

from collections.abc import Mapping
from typing import Any

from explorer.session import links
from explorer.session.action import Action, as_dict
from explorer.session.settings import Keep
from explorer.session.visit import Visit

_MOST_AT_ONCE = 500


def receive(visit: Visit, message: Mapping[str, Any]) -> None:
    """Put the actions that are new in the visit's inbox."""
    listed = message.get("actions")
    # After a restart, the browser repeats its last message, whose result the address already holds.
    if message.get("visit") != visit.id or not isinstance(listed, list):
        return
    for sent in map(as_dict, listed[-_MOST_AT_ONCE:]):
        seq = sent.get("seq")
        if isinstance(seq, int) and seq > visit.seq:
            if not visit.inbox and "copy" not in sent and sent.keys() & {"set", "do", "to"}:
                visit.notes.clear()
                visit.fresh = set()
            visit.seq = seq
            visit.inbox.append(sent)


def apply_next(visit: Visit) -> str | None:
    """Apply the oldest action in the inbox. Returns the page that it leads to, if any."""
    sent = visit.inbox.popleft()
    action, origin, target = Action.from_json(sent), str(sent.get("on")), str(sent.get("to"))
    if "copy" in sent:
        _restore(visit, as_dict(sent["copy"]))
        visit.apply(visit.page or "", action)
    elif target in visit.declared:
        if action:
            given = {name: raw for name, raw in action.set.items() if raw is not None}
            visit.open(target, {**given, **action.do})
        return target
    elif origin in visit.declared:
        visit.apply(origin, action)
        visit.spread_sentence(origin, action)
    return None


def _restore(visit: Visit, copy: Mapping[str, Any]) -> None:
    """Fill in from the tab's copy whatever the address did not give."""
    notes = dict(visit.notes)
    for page in visit.declared.keys() & copy.keys():
        values = visit.parse(page, Action.from_json({"set": copy[page]}).set)
        if page not in visit.visited:
            visit.pages[page] = {}
        elif not visit.incomplete:
            values = {s: v for s, v in values.items() if not links.carries(visit, page, s)}
        visit.store(page, values)
    visit.notes = notes  # a copy from another version may name settings that have gone
    if visit.incomplete and not copy.get(visit.page or ""):
        visit.note("Some of that view's text was too long to fit in a link, so it is not here.")
    visit.incomplete = False


def to_copy(visit: Visit, message: Mapping[str, Any]) -> dict[str, Any]:
    """The pages whose settings differ from the tab's copy, each with a mark to tell that by."""
    marks, changed = as_dict(message.get("marks")), {}
    for page in visit.declared:
        values = dict(visit.pages[page])
        kept = {s.name: s.write(value) for s, value in values.items() if s.keep is not Keep.NOWHERE}
        mark = str(hash(tuple(kept.items())))
        if mark != marks.get(page):
            changed[page] = {"mark": mark, "settings": kept}
    return changed
