"""The address holds a page's settings, so that a link or a reload gives the same view."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from explorer.session.declared import Address
from explorer.session.settings import Keep, Scope, Setting
from explorer.session.visit import Visit

MAX_LINK_CHARS = 7_000  # web servers commonly refuse a request line over 8 KB
INCOMPLETE = "too_long"  # marks an address that leaves something to the tab's own copy


def query(values: Mapping[str, Any]) -> str:
    return "?" + urlencode(values, safe="/", errors="replace") if values else ""


def start(visit: Visit, page: str, address: Address) -> None:
    """Take in the address that a visit starts from."""
    visit.incomplete = INCOMPLETE in address
    address = {name: raw for name, raw in address.items() if name != INCOMPLETE}
    visit.open(page, address)
    visit.spread_sentence(page, visit.declared[page].read(address))


def carries(visit: Visit, page: str, setting: Setting[Any]) -> bool:
    return setting.keep in (Keep.LINK, Keep.OWN) and _in_use(visit, page, setting)


def settings(visit: Visit, page: str) -> Address:
    """What the address of this view holds."""
    values = visit.pages[page] | visit.shared
    return {s.name: s.write(value) for s, value in values.items() if carries(visit, page, s)}


def for_sharing(visit: Visit, page: str) -> Address:
    """What a link from Share holds."""
    values = visit.pages[page] | visit.shared
    kept = (s for s in values if s.keep in (Keep.LINK, Keep.SHARE) and _in_use(visit, page, s))
    return {s.name: s.write(values[s]) for s in kept}


def fits(address: Address) -> bool:
    return len(query(address)) <= MAX_LINK_CHARS


def uses(visit: Visit, page: str, keep: Keep) -> bool:
    """Whether the view depends on a setting that is kept in this way."""
    return any(s.keep is keep and _in_use(visit, page, s) for s in list(visit.pages[page]))


def address(visit: Visit, page: str) -> Address:
    """What the browser's address bar shows."""
    whole, declared = settings(visit, page), visit.declared[page].settings
    if not fits(whole):
        shared = {name: raw for name, raw in whole.items() if declared[name].scope is Scope.VISIT}
        return shared | {INCOMPLETE: "1"}
    return whole | {INCOMPLETE: "1"} if uses(visit, page, Keep.PRIVATE) else whole


def _in_use(visit: Visit, page: str, setting: Setting[Any]) -> bool:
    if setting.used_if is None:
        return True
    other, values = setting.used_if
    return visit.get(page, other) in values and _in_use(visit, page, other)
