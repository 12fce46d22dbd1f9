"""Measure how well a few photos per class teach, over many random draws from a labelled folder."""

import argparse
from pathlib import Path

from adaptshot.cli.common import add_learner_options, learner_options, progress_bar
from adaptshot.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a sub-folder per class")
    for option, default, meaning in [
        ("--shots", 5, "photos to teach per class"),
        ("--ways", 5, "classes in a draw, at most"),
        ("--episodes", 60, "number of draws"),
        ("--seed", 0, "the same seed gives the same draws"),
    ]:
        parser.add_argument(
            option, type=int, default=default, metavar="N", help=f"{meaning} (default: {default})"
        )
    add_learner_options(parser)


def run(args: argparse.Namespace) -> None:
    from adaptshot import evaluate

    if args.seed < 0:
        raise InputError(f"--seed must be 0 or more, not {args.seed}.")
    with progress_bar("Evaluating", unit="step") as progress:
        evaluation = evaluate(
            args.folder,
            shots=args.shots,
            ways=args.ways,
            episodes=args.episodes,
            seed=args.seed,
            progress=progress,
            **learner_options(args),
        )
    print(evaluation)
