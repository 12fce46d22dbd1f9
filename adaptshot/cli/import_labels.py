"""Add labels to a project, from a CSV file or from a folder with a sub-folder per class.

The CSV file needs a column headed "photo" and one headed "label".
"""

import argparse
from pathlib import Path

from adaptshot.cli.common import progress_bar
from adaptshot.cli.project_file import add_output, output_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="CSV_OR_FOLDER")
    add_output(parser)
    parser.add_argument(
        "--photos",
        type=Path,
        metavar="FOLDER",
        help="where the table's photos are (default: the table's own folder)",
    )
    parser.add_argument(
        "--replace",
        action="store_true",
        help="overrule the project's label for a photo, instead of keeping both as a conflict",
    )
    parser.add_argument(
        "--encoding", default="utf-8-sig", help="of the table, such as cp1252 (default: UTF-8)"
    )


def run(args: argparse.Namespace) -> None:
    from adaptshot.project import import_labels

    with output_project(args) as project:
        with progress_bar("Reading") as progress:
            imported = import_labels(
                project,
                args.source,
                photos=args.photos,
                replace=args.replace,
                encoding=args.encoding,
                progress=progress,
            )
        print(imported)
