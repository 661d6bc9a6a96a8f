"""One layer as a block diagram, read from the top down. Each box opens its part."""

from markupsafe import Markup

from explorer.ui.markup import h
from explorer.views.flow.lanes import arrows
from explorer.views.inside.settings import PART

_SPINE, _BYPASS, _WIDTH = 112, 12, 136  # where the boxes are centred, and the residuals run
_HEIGHT, _RADIUS = 25, 11  # of a box, and of a plus
_TOPS = {
    "whole": 2,
    "norm": 52,
    "qkv": 112,
    "scores": 141,
    "mask": 170,
    "softmax": 199,
    "values": 228,
    "residual": 278,
    "second_norm": 326,
    "feed": 364,
    "output": 406,
}
_END = 448
_ADDS = "residual", "output"
_FAMILY = dict.fromkeys(("qkv", "scores", "mask", "softmax", "values"), "attending") | {
    "feed": "feeding"
}


def block_diagram(layer: int, opened: str, side_by_side: bool) -> Markup:
    """In a model whose two halves work `side_by_side`, feed-forward reads the layer's input."""
    first_add, second_add = (_TOPS[name] + _RADIUS for name in _ADDS)
    fork = _TOPS["norm"] - 14
    second_fork = _TOPS["second_norm"] - 14
    wires = [
        _wire(f"M{_SPINE} {_TOPS['whole'] + _HEIGHT}V{first_add - _RADIUS}"),
        _residual(fork, first_add),
    ]
    if side_by_side:
        right = _SPINE + _WIDTH / 2 + 17
        entry = _TOPS["second_norm"] + _HEIGHT / 2
        wires += [
            _wire(f"M{_SPINE} {fork}H{right}V{entry}H{_SPINE + _WIDTH / 2}"),
            _wire(f"M{_SPINE} {first_add}V{second_fork}", arrow=False),
            _wire(f"M{_SPINE} {entry}V{second_add - _RADIUS}"),
        ]
    else:
        wires.append(_wire(f"M{_SPINE} {first_add}V{second_add - _RADIUS}"))
    wires += [_residual(second_fork, second_add), _wire(f"M{_SPINE} {second_add}V{_END}")]

    top, left = _TOPS["qkv"] - 24, _SPINE - _WIDTH / 2 - 7
    height = _TOPS["values"] + _HEIGHT + 7 - top
    attention = (
        h("rect.group", x=left, y=top, width=_WIDTH + 14, height=height, rx=9),
        h("text.group", "Attention", x=_SPINE, y=top + 13),
    )
    names = {**PART.options, "whole": f"Into layer {layer}"}
    parts = (_part(name, names[name], name == opened) for name in _TOPS)
    return h(
        "svg.block",
        _ARROWHEAD,
        wires,
        attention,
        parts,
        viewBox=f"0 0 204 {_END + 2}",
        **arrows(PART.label),
    )


_ARROWHEAD = h(
    "marker",
    h("path", d="M0 0 6 3 0 6z"),
    id="arrowhead",
    viewBox="0 0 6 6",
    refX=6,
    refY=3,
    markerWidth=5,
    markerHeight=5,
    orient="auto",
)


def _wire(path: str, arrow: bool = True) -> Markup:
    return h("path.wire", d=path, marker_end="url(#arrowhead)" if arrow else None)


def _residual(start: int, end: int) -> Markup:
    """The arrow that carries a vector past a step, to be added to the step's result."""
    middle = (start + end) / 2
    path = f"M{_SPINE} {start}H{_BYPASS + 8}q-8 0 -8 8V{end - 8}q0 8 8 8H{_SPINE - _RADIUS}"
    label = h("text.label", "residual", transform=f"translate({_BYPASS + 11} {middle})rotate(-90)")
    return h("g.residual", _wire(path), label)


def _part(name: str, label: str, opened: bool) -> Markup:
    top = _TOPS[name]
    if name in _ADDS:
        middle = top + _RADIUS
        drawn = h("circle", cx=_SPINE, cy=middle, r=_RADIUS), h("text", "+", x=_SPINE, y=middle)
    else:
        box = h("rect", x=_SPINE - _WIDTH / 2, y=top, width=_WIDTH, height=_HEIGHT, rx=6)
        drawn = box, h("text", label, x=_SPINE, y=top + _HEIGHT / 2)
    style = f"{_FAMILY.get(name, '')} {'selected' if opened else ''}"
    pressed = "true" if opened else "false"
    return h(
        f"g.part.{style}",
        drawn,
        action=PART.to(name),
        role="button",
        aria_label=label,
        aria_pressed=pressed,
    )
