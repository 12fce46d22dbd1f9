"""Time teaching and answering on this computer, with the sample photos."""

import argparse
import io
from collections.abc import Callable
from statistics import median
from timeit import repeat

from adaptshot.cli.common import add_learner_options, learner_options, progress_bar

PHONE_PIXELS = (4000, 3000)
FOLDER_PHOTOS = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_learner_options(parser)


def run(args: argparse.Namespace) -> None:
    from adaptshot import FewShotLearner
    from adaptshot.data import sample_images, sample_queries

    photos, labels = sample_images()
    queries = sample_queries()
    learner = FewShotLearner(**learner_options(args))
    learner.load_support_images(photos, labels)
    taught = learner.examples
    phone_photo = _enlarged(queries[0])
    folder = queries * (FOLDER_PHOTOS // len(queries))

    def teach() -> None:
        fresh = FewShotLearner(**learner_options(args))
        fresh.load_support_images(photos, labels)
        fresh.predict(queries[0])

    def correct() -> None:
        learner.correct(queries[1], labels[0])
        learner.predict(queries[0])

    def forget_corrections() -> None:
        learner.examples = taught
        learner.predict(queries[0])

    jobs: list[tuple[str, Callable[[], object], int]] = [
        (f"teach {len(photos)} photos and answer", teach, 5),
        ("answer for one small photo", lambda: learner.predict(queries[0]), 25),
        ("answer for one 12-megapixel photo", lambda: learner.predict(phone_photo), 5),
        (f"answer for {len(folder)} small photos", lambda: learner.predict_many(folder), 3),
        ("correct one photo and answer", correct, 15),
    ]
    lines = [f"Median times on {learner.device}:"]
    with progress_bar("Timing", unit="job") as progress:
        for done, (title, job, runs) in enumerate(jobs):
            progress(done, len(jobs))
            seconds = median(repeat(job, setup=forget_corrections, repeat=runs, number=1))
            lines.append(f"  {title:<36}{seconds * 1000:8.1f} ms  ({runs} runs)")
    print("\n".join(lines))


def _enlarged(photo: str) -> bytes:
    """A JPEG with a phone photo's pixels. Grain gives it a real one's bytes to decode, too."""
    from PIL import Image

    with Image.open(photo) as small:
        large = small.resize(PHONE_PIXELS)
    grain = Image.effect_noise(PHONE_PIXELS, 64).convert("RGB")
    jpeg = io.BytesIO()
    Image.blend(large, grain, 0.1).save(jpeg, "JPEG", quality=90)
    return jpeg.getvalue()
