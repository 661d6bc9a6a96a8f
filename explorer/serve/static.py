"""Every file that a browser fetches: compressed once, kept in memory, and cached by the browser."""

import asyncio
import gzip
import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from pathlib import Path, PurePosixPath

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from explorer.options import OPTIONS
from explorer.serve import develop
from explorer.site import PAGES
from explorer.ui import assets

STREAMLIT = Path(str(files("streamlit") / "static")).resolve()
# Streamlit would fetch its icon font at once, 375 kB. This way it comes if an icon is ever shown.
_NO_FONTS_AHEAD = "<script>if (document.fonts) document.fonts.load = async () => []</script>"
_VIEW = '<script type="module" src="assets/view.js"></script>'  # it runs before Streamlit's
# Written out, since Windows reads these from its registry, where .js may be plain text.
_TYPES = {
    "": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}
_FOR_GOOD = "public, immutable, max-age=31536000"  # Streamlit's files are named by their content
_ASK_FIRST = "no-cache"  # the browser keeps the file, and asks whether it is still the same

Source = Callable[[], bytes | str]


FIRST_SIGHT: dict[str, str] = {}  # what a page shows while Streamlit starts, once it is drawn


def page(path: str, first_sight: str = "") -> str:
    """Streamlit's HTML page, which names at once all that it would discover bit by bit."""
    html = (STREAMLIT / "index.html").read_text(encoding="utf-8")
    component = next(STREAMLIT.glob("static/js/BidiComponent.*.js"))
    names = [module.relative_to(STREAMLIT).as_posix() for module in assets.imported_by(component)]
    ahead = [f'<link rel="modulepreload" href="{name}">' for name in names if name not in html]
    if path:  # the home page has no chart
        ahead.append('<link rel="preload" as="script" href="plotly/plotly.min.js">')
    # In the body, our styles come after those that Streamlit adds to the head, and so they win.
    ending = [_NO_FONTS_AHEAD, assets.links("view.js"), *ahead, first_sight]
    return html.replace("<title>", f"{_VIEW}<title>").replace(
        "</body>", "".join(ending) + "</body>"
    )


def sources() -> dict[str, Source]:
    """What lies at each address."""
    folders = {"assets": assets.ASSETS, "static": STREAMLIT / "static"}
    on_disk: dict[str, Source] = {
        f"{name}/{path.relative_to(folder).as_posix()}": path.read_bytes
        for name, folder in folders.items()
        for path in folder.rglob("*")
        if path.suffix and path.suffix in _TYPES
    }
    made = {"assets/styles.css": assets.style_sheet, "plotly/plotly.min.js": assets.plotly_script}
    return on_disk | made | {path: partial(page, path) for path in PAGES}


@dataclass(frozen=True)
class File:
    plain: bytes
    zipped: bytes
    media_type: str
    headers: Mapping[str, str]

    @classmethod
    def at(cls, address: str, source: Source) -> "File":
        content = source()
        plain = content.encode() if isinstance(content, str) else content
        headers = {
            "ETag": f'W/"{hashlib.sha256(plain).hexdigest()[:20]}"',
            "Cache-Control": _FOR_GOOD if address.startswith("static/") else _ASK_FIRST,
            "Vary": "Accept-Encoding",
        }
        # Browsers take Brotli only over HTTPS, which a classroom's server rarely has.
        zipped = gzip.compress(plain, compresslevel=6, mtime=0)
        return cls(plain, zipped, _TYPES[PurePosixPath(address).suffix], headers)

    def answer(self, asked: Headers) -> Response:
        if self.headers["ETag"] in asked.get("if-none-match", ""):
            return Response(status_code=304, headers=self.headers)
        if "gzip" in asked.get("accept-encoding", "") and len(self.zipped) < len(self.plain):
            headers = {**self.headers, "Content-Encoding": "gzip"}
            return Response(self.zipped, headers=headers, media_type=self.media_type)
        return Response(self.plain, headers=self.headers, media_type=self.media_type)


class Files:
    """Answers for the files, and passes every other request on."""

    def __init__(self, app: ASGIApp, prefix: str = "") -> None:
        self.app, self.prefix = app, prefix
        self.version = ""
        self.sources = sources()
        self.made: dict[tuple[str, bool], asyncio.Future[File]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if OPTIONS.dev and self.version != (version := develop.version()):
            self.version, self.sources, self.made = version, sources(), {}
        before, _, address = scope.get("path", "").partition(f"{self.prefix}/")
        is_file = not before and address in self.sources
        if scope.get("method") not in ("GET", "HEAD") or not is_file:
            return await self.app(scope, receive, send)
        sight = None if scope.get("query_string") else FIRST_SIGHT.get(address)
        key = address, bool(sight)
        if key not in self.made:  # all who ask meanwhile wait for the same work
            source = partial(page, address, sight) if sight else self.sources[address]
            self.made[key] = asyncio.ensure_future(asyncio.to_thread(File.at, address, source))
        file = await asyncio.shield(self.made[key])
        return await file.answer(Headers(scope=scope))(scope, receive, send)
