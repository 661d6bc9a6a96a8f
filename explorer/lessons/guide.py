"""The card and the recap of a student who goes through a lesson alone."""

from markupsafe import Markup

from explorer.lessons import card, moving, recap
from explorer.lessons.catalog import lesson_of
from explorer.lessons.lesson import Stop
from explorer.lessons.outcomes import outcome_of
from explorer.lessons.reading import SHOWN
from explorer.lessons.saved import progress_of
from explorer.lessons.settings import ANSWER
from explorer.session.here import Here
from explorer.ui.component import attempt
from explorer.ui.controls import button
from explorer.ui.markup import h, join
from explorer.ui.settings import LESSON


def own_card(here: Here, stop: Stop) -> Markup:
    progress, lesson = progress_of(here.visit), lesson_of(stop)
    given, body = progress.given(stop), None
    if stop.is_recap:
        body = attempt(lambda: recap.summary(lesson, progress, outcomes(here, stop)))
        body += card.start_again(lesson, "quiet")
    elif progress.is_open(stop):
        body = join(card.choices(stop), button("Just show me", ANSWER(SHOWN), "quiet"))
    elif moving.is_unfolding(here):
        body = card.unfolding(stop)
    elif given:
        body = attempt(lambda: card.revealed(stop, outcome_of(stop), given))
    banner = way_back(here, stop)
    if moving.has_just_resumed(here) and not stop.is_recap:
        banner = h("p.banner", "You left off here.", card.start_again(lesson, "small"))
    return card.card(stop, progress, card.words(stop, body), banner=banner)


def way_back(here: Here, stop: Stop) -> Markup | None:
    """A button to the stop's own view, for someone who is looking at another."""
    if here.page != stop.page:
        return h("p.banner", "This is another page.", _back("Return to the stop", stop))
    if progress_of(here.visit).given(stop) and moving.own_texts(here, stop):
        return h("p.banner", "The picture is of your text.", _back("Use the stop's", stop))
    return None


def outcomes(here: Here, screen: Stop) -> recap.Outcomes:
    """The outcome of each stop of the lesson that has been revealed."""
    progress = progress_of(here.visit)
    return {stop: outcome_of(stop) for stop in lesson_of(screen).stops if progress.given(stop)}


def _back(label: str, stop: Stop) -> Markup:
    return button(label, LESSON(stop.key), "small")
