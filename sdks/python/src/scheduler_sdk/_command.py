"""`python -m scheduler_sdk module:app`, which runs a worker."""

from __future__ import annotations

import argparse
import importlib
import logging
import os
import sys

from ._app import App
from ._errors import SchedulerError
from ._worker.worker import DEFAULT_SLOTS, Worker


def main(arguments: list[str] | None = None) -> int:
    """Gives 0 after a drain, 1 if the worker was refused or has failed, and 2 for wrong usage."""
    parser = _parser()
    options = parser.parse_args(arguments)
    app = _load(options.app, parser)
    # This comes after the import, so that an application's own set-up of logging prevails.
    logging.basicConfig(level=options.log_level, format="%(asctime)s %(levelname)s %(message)s")
    try:
        worker = Worker(
            app,
            pool=options.pool,
            slots=options.slots,
            name=options.name,
            drain_timeout=options.drain_timeout,
            stop_when_cut_off=options.stop_when_cut_off,
        )
    except (TypeError, ValueError) as error:
        parser.error(str(error))
    try:
        worker.run()
    except SchedulerError as error:
        print(f"The service refused the worker: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m scheduler_sdk",
        description="Runs an app's tasks. SIGTERM or Ctrl-C drains it; a second one stops them.",
        epilog="Unless the app names them, SCHEDULER_URL, SCHEDULER_TOKEN and SCHEDULER_CA_FILE"
        " say where the service is and how to be let in.",
    )
    add = parser.add_argument
    add("app", metavar="MODULE[:NAME]", help="where the App is; NAME is by default app")
    add("--pool", action="append", help="may be repeated; by default all that the app declares")
    add("--slots", type=int, default=DEFAULT_SLOTS, help="attempts at once per pool (%(default)s)")
    add("--name", help="its name in histories; by default from the host and the process")
    add("--drain-timeout", metavar="DURATION", help="hands tasks back so long into a drain: 25s")
    add("--stop-when-cut-off", action="store_true", help="stops tasks before their lease ends")
    levels = ["DEBUG", "INFO", "WARNING", "ERROR"]
    add("--log-level", type=str.upper, choices=levels, default="INFO")
    return parser


def _load(place: str, parser: argparse.ArgumentParser) -> App:
    module_name, _, name = place.partition(":")
    module_name = module_name.removesuffix(".py").replace(os.sep, ".").strip(".")
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        # If the module is there and lacks an import of its own, the traceback is what helps.
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise
        parser.error(f"there is no module {module_name}")
    app = getattr(module, name or "app", None)
    if not isinstance(app, App):
        parser.error(f"{module_name} has no App named {name or 'app'}")
    return app
