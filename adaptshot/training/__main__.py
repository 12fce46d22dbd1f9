"""Rebuild the bundled encoder from the ImageNet weights on the Hugging Face hub."""

import argparse
from pathlib import Path

import torch
from tqdm import tqdm

from adaptshot import FewShotLearner
from adaptshot.training import measure, recipe
from adaptshot.training.graph import to_onnx
from adaptshot.training.network import hub_weights


def main() -> None:
    parser = argparse.ArgumentParser("python -m adaptshot.training", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the photo sets that the model card lists")
    parser.add_argument("output", type=Path, help="the .onnx file to write")
    parser.add_argument("--steps", type=int, default=recipe.STEPS, help="episodes of practice")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--leave-out",
        nargs="+",
        default=[],
        choices=recipe.FIELD_SETS,
        help="sets to measure on instead of training on",
    )
    args = parser.parse_args()
    if args.steps < 1 or args.seed < 0:
        parser.error("--steps must be 1 or more, and --seed 0 or more")
    if args.output.is_dir() or not args.output.parent.is_dir():
        parser.error(f"{args.output} must name a file in a folder that exists")

    torch.set_num_threads(1)  # sums then run in one order, so a seed gives one file
    with tqdm(unit="episode", disable=None) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        weights = recipe.build(
            hub_weights(),
            args.folder,
            leave_out=args.leave_out,
            steps=args.steps,
            seed=args.seed,
            progress=progress,
        )
    args.output.write_bytes(to_onnx(weights, {"temperature": str(recipe.TEMPERATURE)}))

    measured = []
    for name in args.leave_out:
        learner = FewShotLearner(encoder=args.output)
        learner.load_folder(args.folder / name)
        measured.append(measure.answers(learner.examples.taught, seed=args.seed))
        print(f"{name}: {measured[-1].accuracy_by_photo().mean():.1%} right")
    if measured:
        print(f"Best temperature: {measure.best_temperature(measured)}")


if __name__ == "__main__":
    main()
