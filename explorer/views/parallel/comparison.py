"""Two texts side by side: which surprises the model less, and which is likelier as a whole?"""

from dataclasses import dataclass

from markupsafe import Markup

from core.predictions import Predictions, times_likelier
from explorer.figures.bars import position_bars
from explorer.figures.chart import Pick, chart
from explorer.ui.hints import byte_hint, token_hints
from explorer.ui.markup import h, join, stat
from explorer.ui.words import as_word, say, signed, verdict
from explorer.views.parallel.picture import Scored, position_in_words, prose, readout, totals

_MOST_ZEROS = 18


@dataclass(frozen=True)
class Compared:
    scored: Scored
    log_probability: float

    @property
    def found(self) -> Predictions:
        return self.scored.found


def half(text: Compared, both: list[Compared]) -> Markup:
    """One text's picture. Its bars are on the same scale as those of the other in `both`."""
    scored, found = text.scored, text.found
    if scored.as_prose:
        drawn = prose(scored) + readout(scored)
    else:
        size = len(found.ranks)
        tallest = max(float(c.found.surprises.max()) for c in both if not c.scored.as_prose)
        figure = position_bars(
            f"Surprise at each token of the {'first' if text is both[0] else 'second'} text",
            [as_word(label) for label in found.tokens.labels[1:]],
            found.surprises,
            ["surprise"] * size,
            "surprise at each token",
            top=tallest * 1.05,
        )
        drawn = chart(figure, column=Pick(scored.setting, size, min(scored.at, size - 1)))
    whole = stat(signed(text.log_probability, 1), say("[[log probability]]"))
    return join(drawn, _position(scored), totals(found, whole))


def moving_parts(scored: Scored) -> Markup:
    """All that changes when another position is chosen."""
    return join(prose(scored) + readout(scored) if scored.as_prose else None, _position(scored))


def _position(scored: Scored) -> Markup:
    return h("p.caption", position_in_words(scored), id=f"{scored.setting.name}-position")


def hints(both: list[Compared]) -> Markup:
    guesses = [label for text in both for label in text.scored.guesses(text.scored.at)]
    return token_hints(*(text.found.tokens for text in both)) + byte_hint(guesses)


def finding(first: Compared, second: Compared) -> Markup:
    if first.found.tokens.ids == second.found.tokens.ids:
        return verdict("The two texts are the same. Change a word in one of them.")
    likelier, other = sorted((first, second), key=lambda text: -text.log_probability)
    whole = "As a whole, **the {which} text is likelier**, {factor}."
    if likelier.found.loss <= other.found.loss:
        mean = (
            "It also has the lower [[loss]], or average surprise: {own:.2f} against {others:.2f}."
        )
    else:
        mean = "Yet the other has the lower [[loss]], {others:.2f} against {own:.2f}. "
        if len(other.found.tokens) > len(likelier.found.tokens):
            mean += (
                "The loss is an average, so easy tokens pull it down, while every extra token "
                "makes a whole text less likely."
            )
        else:
            mean += "Unlike the whole, the loss takes the first token as given."
    factor = _factor(*times_likelier(likelier.log_probability, other.log_probability))
    return verdict(
        say(whole, which="first" if likelier is first else "second", factor=factor),
        say(mean, own=likelier.found.loss, others=other.found.loss),
    )


def _factor(digits: float, zeros: int) -> str:
    if zeros > _MOST_ZEROS:
        return f"by a factor that is {zeros + 1:,} digits long"
    if zeros == 0:
        return f"by a factor of {digits:.2f}"
    return f"by a factor of about {round(digits * 10) * 10 ** (zeros - 1):,}"
