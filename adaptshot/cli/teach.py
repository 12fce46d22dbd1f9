"""Learn from a folder that holds a sub-folder of photos per class, and save what was learnt."""

import argparse
from pathlib import Path

from adaptshot.cli.common import add_learner_options, learner_options, progress_bar
from adaptshot.errors import ProjectFileError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a sub-folder per class")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FILE", help="such as maize.adaptshot"
    )
    parser.add_argument(
        "--replace", action="store_true", help="discard the labels that FILE already holds"
    )
    add_learner_options(parser)


def run(args: argparse.Namespace) -> None:
    from adaptshot import FewShotLearner

    output = args.output.expanduser()
    if output.exists() and not args.replace:
        raise ProjectFileError(
            f"{output} already exists, and was left as it is. Add these photos to it with "
            "`adaptshot import`, choose another name, or discard its labels with --replace."
        )
    if not output.parent.is_dir():
        raise ProjectFileError(f"The folder {output.parent} does not exist. Create it first.")
    learner = FewShotLearner(**learner_options(args))
    with progress_bar("Learning") as progress:
        learner.load_folder(args.folder, progress=progress)
    report = learner.calibration_report()
    learner.save(output, replace=args.replace)
    print(f"{report}\n\nSaved in {output}")
