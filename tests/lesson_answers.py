"""The right choice at each stop of our lessons, which the measures must find."""

_ANSWERS = {
    "tour": "tokens.between guess.the loop.republic attention.italy mask.past training.words "
    "chat.more",
    "lecture": "pieces.between tokens.the greedy.loop luck.more temperature.set space.gone "
    "window.lost embedding.dog attention.italy layers.late training.words shift.1 rule.past "
    "infinity.some sink.first leak.zero parallel.fewer prefixes.same lift.yes twins.masked "
    "shapes.btd ledger.feed-forward sizes.same tying.pair cache.new heads.same",
    "chat": "guess.italian cause.italy attention.my copy.glass jobs.induction off.breaks "
    "template.more tuning.rambles system.pepper memory.more invent.different",
}
RIGHT = {
    f"{lesson}:{id}": right
    for lesson, answers in _ANSWERS.items()
    for id, right in (answer.split(".") for answer in answers.split())
}


def longest_wrong(stop):
    """The choice whose feedback takes most room."""
    wrong = (name for name in stop.choices if name != RIGHT[stop.key])
    return max(wrong, key=lambda name: len("".join(stop.choices[name])))
