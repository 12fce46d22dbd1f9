"""Open JupyterLab on this computer alone: at the quickstart, or at a Workbench on your photos."""

import argparse
import secrets
import signal
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from adaptshot.cli.working_folder import QUICKSTART, add_tutorials, notebook_for, workbench_code
from adaptshot.errors import AdaptShotError, InputError, PhotoError

# ipywidgets sends an upload as one message, and Tornado silently drops those over 10 MiB.
LARGEST_MESSAGE = 256 * 2**20
PORTS = range(2**16)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "photos", nargs="?", type=_place, metavar="PHOTO_FOLDER", help="photos to label or diagnose"
    )
    parser.add_argument(
        "--project",
        type=_place,
        metavar="FILE",
        help="the file that keeps PHOTO_FOLDER's labels (default: one in the working folder)",
    )
    parser.add_argument(
        "--working-folder",
        type=_place,
        default=Path.home() / "AdaptShot Lab",
        metavar="FOLDER",
        help="where notebooks and projects are kept (default: %(default)s)",
    )
    parser.add_argument(
        "--port", type=int, default=8888, help="the first port to try (default: %(default)s)"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: argparse.Namespace) -> None:
    _check(args)
    folder = args.working_folder
    folder.mkdir(parents=True, exist_ok=True)
    add_tutorials(folder)
    page, code = f"/lab/tree/{QUICKSTART}", ""
    if args.photos:
        code = workbench_code(args.photos, args.project)
        notebook = notebook_for(code, folder, f"Workbench {args.photos.name}")
        page = f"/doc/tree/{quote(notebook.name)}"  # /doc shows one document, without tabs
    _serve(folder, page, run_on_opening=code, port=args.port, browser=not args.no_browser)


def _place(text: str) -> Path:
    """Absolute, because kernels start in the working folder."""
    return Path(text).expanduser().resolve()


def _check(args: argparse.Namespace) -> None:
    if not find_spec("jupyterlab"):
        raise AdaptShotError(
            "JupyterLab is not installed. In the folder that holds AdaptShot Lab's source, "
            'run: pip install ".[lab]"'
        )
    if args.photos and not args.photos.is_dir():
        raise PhotoError(f"{args.photos} is not a folder. Name the folder that holds the photos.")
    if args.project and not args.photos:
        raise InputError("--project needs photos to work on: adaptshot lab FOLDER --project FILE")
    if args.port not in PORTS:
        raise InputError(f"--port must be from {PORTS[0]} to {PORTS[-1]}, not {args.port}.")


def _serve(folder: Path, page: str, *, run_on_opening: str, port: int, browser: bool) -> None:
    from jupyterlab.labapp import LabApp

    token = secrets.token_hex(24)
    # A remembered layout would reopen every earlier day's notebook, each with a kernel.
    layouts = TemporaryDirectory()
    # Given as arguments, these win over any Jupyter configuration that the computer has.
    options = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": port,
        "ServerApp.root_dir": folder,
        "ServerApp.open_browser": browser,
        "ServerApp.allow_root": True,
        "ServerApp.log_level": "ERROR",
        "IdentityProvider.token": token,
        "MappingKernelManager.transport_encryption": "auto",
        "LabApp.log_level": "ERROR",
        "LabApp.open_browser": browser,
        "LabApp.default_url": page,
        "LabApp.workspaces_dir": layouts.name,
        "LabApp.news_url": None,
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.extension_manager": "readonly",
        "LabApp.extra_labextensions_path": Path(__file__).parent / "labextensions",
        "LanguageServerManager.autodetect": False,
    }
    arguments = [f"--{name}={value}" for name, value in options.items()]
    server = LabApp.initialize_server(arguments)  # type: ignore[no-untyped-call]
    server.web_app.settings["websocket_max_message_size"] = LARGEST_MESSAGE
    server.web_app.settings["page_config_data"].update(
        buildCheck=False, adaptshotRunOnOpening=run_on_opening
    )
    welcome = (
        f"Your notebooks and projects are in {folder}\n"
        "If no browser opens, copy this address into one:\n\n"
        f"    {server.connection_url.rstrip('/')}{page}?token={token}\n\n"
        "Keep this window open while you work. To stop, press Ctrl-C here."
    )
    server.io_loop.add_callback(print, welcome, flush=True)  # by then the port is listening
    # Jupyter's own Ctrl-C asks a question in a terminal, and elsewhere skips closing the kernels.
    signal.signal(signal.SIGINT, lambda *_: server.stop(from_signal=True))
    with layouts:
        server.start()
