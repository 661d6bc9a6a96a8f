"""The `gpt-explorer` command."""

import argparse
import sys
from contextlib import suppress
from pathlib import Path

import click

from core.catalog import Listing, full_name
from core.errors import InputError
from explorer.lessons import catalog, reading
from explorer.lessons.catalog import BUILT_IN, LESSONS
from explorer.lessons.lesson import Lesson
from explorer.options import OPTIONS
from explorer.serve import develop, process
from explorer.serve.addresses import DEFAULT_PORT, free_port


def main() -> None:
    arguments = _parser().parse_args()
    process.prepare()
    try:
        _configure(arguments)
        lessons = _lessons(arguments.lesson)
        if arguments.command == "check":
            from explorer.serve.check import check

            process.leave(0 if check(lessons or [*LESSONS.values()], with_pages=not lessons) else 1)
        if arguments.command == "handout":
            _handout(lessons, arguments.output, arguments.answers)
        port = free_port(arguments.host, arguments.port)
        if arguments.dev and not develop.is_watched():
            develop.watch([*sys.argv[1:], f"--port={port}"])
        else:
            _serve(arguments.host, port)
        process.leave(0)
    except InputError as error:
        print(f"gpt-explorer: {error}", file=sys.stderr, flush=True)
        process.leave(1)
    except KeyboardInterrupt:
        process.leave(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gpt-explorer", description="Learn how GPT works by testing real models."
    )
    add = parser.add_argument
    add(
        "command",
        nargs="?",
        choices=["check", "handout"],
        help="download and try all that the lessons need; or write one lesson as an HTML file",
    )
    add(
        "--lesson",
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help=f"your own lessons; check and handout also take {', '.join(BUILT_IN)}",
    )
    add("--output", type=Path, metavar="FILE.html", help="where to write the handout")
    add("--answers", action="store_true", help="put the answers in the handout")
    add("--port", type=int, help=f"default: {DEFAULT_PORT}, or the next free one")
    add("--host", default="127.0.0.1", help="0.0.0.0 serves a class; default: this computer only")
    add("--no-browser", action="store_true", help="do not open a browser")
    add("--device", help="cpu, cuda or mps; default: cuda if it is there, else cpu")
    add(
        "--model", nargs="+", action="extend", default=[], metavar="ID_OR_FOLDER", help="offer more"
    )
    add(
        "--memory",
        type=float,
        default=OPTIONS.memory_bytes / 10**9,
        metavar="GB",
        help="for loaded models; default: half of this machine's, so %(default)g",
    )
    add("--dev", action="store_true", help="reload when the code changes, and show tracebacks")
    return parser


def _configure(arguments: argparse.Namespace) -> None:
    if not 0 < arguments.memory < 10**6:
        raise InputError("--memory must be a number of gigabytes above 0.")
    OPTIONS.browser, OPTIONS.device = not arguments.no_browser, arguments.device
    OPTIONS.dev = arguments.dev
    OPTIONS.memory_bytes = int(arguments.memory * 10**9)
    if arguments.device not in (None, "cpu"):
        from core.loading.loader import choose_device

        choose_device(arguments.device)
    for source in arguments.model:
        from core.loading import hub
        from core.loading.loader import load_config

        folder = Path(source).resolve() if Path(source).is_dir() else None
        name = folder.name if folder else full_name(source)  # visitors never see a server path
        if folder and name in OPTIONS.models:
            raise InputError(f"Two models are named {name}. Rename one of the folders.")
        _, causal = load_config(source)
        size = None if folder or hub.is_downloaded(name) else hub.download_bytes(name)
        listing = Listing(name, name.split("/")[-1], causal, size, str(folder) if folder else None)
        OPTIONS.models.setdefault(name, listing)


def _lessons(names: list[str]) -> list[Lesson]:
    """The lessons with these names, or in these files, which are checked and then offered."""
    read = {name: reading.read(Path(name)) for name in names if name not in BUILT_IN}
    for lesson in read.values():
        from explorer.lessons.pages import mistakes_in

        catalog.offer(lesson)
        reading.refuse(mistakes_in(lesson))
    return [read.get(name) or LESSONS[name] for name in dict.fromkeys(names)]


def _handout(lessons: list[Lesson], output: Path | None, answers: bool) -> None:
    if len(lessons) != 1 or output is None:
        raise InputError("handout needs one --lesson NAME_OR_FILE, and --output FILE.html.")
    if output.suffix.lower() not in (".html", ".htm") or not output.parent.is_dir():
        raise InputError("--output must be a file that ends in .html, in a folder that exists.")
    from explorer.lessons.handout import handout
    from explorer.serve.check import rehearse_all

    scenes, problems = rehearse_all(lessons)
    reading.refuse(problems)
    try:
        output.write_text(handout(lessons[0], scenes, answers=answers), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{output} cannot be written: {error.strerror}.") from None
    print(f"Wrote {output}")
    process.leave(0)


def _serve(host: str, port: int) -> None:
    from streamlit.web.cli import main as streamlit

    server = str(Path(__file__).parent.parent / "app.py")
    flags = [f"--server.address={host}", f"--server.port={port}"]
    if OPTIONS.dev:
        flags.append("--client.showErrorDetails=full")
    with suppress(click.Abort):  # Ctrl-C
        streamlit(["run", server, *flags], standalone_mode=False)
