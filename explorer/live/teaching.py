"""/teach: where the instructor gives the key, and then starts, resumes or saves a class.

The key is typed into a hidden field, and then lives in a cookie that no script can read. So it is
in no address, and on no projector.
"""

from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from explorer.lessons import catalog
from explorer.lessons.catalog import LESSONS
from explorer.lessons.settings import INVITING, TEACHING
from explorer.live.plain import form_page
from explorer.live.room import INSTRUCTOR_COOKIE
from explorer.live.store import Class, store
from explorer.session.links import query
from explorer.ui.markup import h, join
from explorer.ui.settings import PRESENTING
from explorer.ui.spreadsheet import as_csv

_TITLE = "Teach a live class"


async def teach(request: Request) -> Response:
    form = await request.form(max_files=0, max_fields=2, max_part_size=2_000)
    if "key" in form:
        if not store().is_key(str(form["key"])):
            return form_page(_TITLE, _key_form(wrong=True), status=403)
        response = RedirectResponse("./teach", 303)
        response.set_cookie(INSTRUCTOR_COOKIE, store().key, httponly=True)
        return response
    if not store().is_key(request.cookies.get(INSTRUCTOR_COOKIE)):
        return form_page(_TITLE, _key_form(wrong=False), status=403 if form else 200)
    if "forget" in form:
        response = RedirectResponse("./teach", 303)
        response.delete_cookie(INSTRUCTOR_COOKIE)
        return response
    if lesson := LESSONS.get(str(form.get("lesson"))):
        code = store().begin(lesson.main_stops[0].key)
        return RedirectResponse(_projector(code, **{INVITING.name: 1}), 303)
    if found := store().find(request.query_params.get("save", "")):
        name = {"Content-Disposition": f'attachment; filename="class-{found.code}.csv"'}
        return Response(as_csv(store().results(found.code)), 200, name, "text/csv")
    return form_page(_TITLE, _lessons(), _classes())


def saving(code: str) -> str:
    """The address of a class's tallies."""
    return f"./teach?save={code}"


def _projector(code: str, **more: int) -> str:
    return "./" + query({TEACHING.name: code, PRESENTING.name: 1, **more})


def _key_form(*, wrong: bool) -> Markup:
    box = h("input", type="password", name="key", required=True, autofocus=True, autocomplete="off")
    return h(
        "form",
        h("label", "Give the instructor's key. The server printed it in its terminal.", box),
        h("p.problem", "That is not the key.", role="alert") if wrong else None,
        h("button.button.primary", "Continue"),
        h("p.caption", "Are you a student? ", h("a", "Join a class", href="./join")),
        method="post",
    )


def _lessons() -> Markup:
    listed = (
        h(
            "button.choice",
            h("b", lesson.title, lesson.minutes and f" · {lesson.minutes} min", dir="auto"),
            h("span", lesson.about, dir="auto"),
            name="lesson",
            value=lesson.name,
        )
        for lesson in LESSONS.values()
    )
    return h("form", h("h2", "Start a new class"), listed, method="post")


def _classes() -> Markup:
    def entry(past: Class) -> Markup:
        stop = catalog.find(past.stop)
        at = (
            f"{catalog.lesson_of(stop).title}: {stop.title}" if stop else "Its lesson is not loaded"
        )
        return h(
            "li",
            h("div", h("b", past.code), " ", h("bdi", at), h("p.caption", past.begun)),
            h("a.button", "Resume", href=_projector(past.code)) if stop else None,
            h("a.button", "Save CSV", href=saving(past.code)),
        )

    classes = store().classes()
    forget = h("button.button.quiet", "Forget the key in this browser", name="forget", value=1)
    return join(
        [h("h2", "Earlier classes"), h("ul", map(entry, classes))] if classes else None,
        h("form", forget, method="post"),
    )
