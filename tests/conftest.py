from pathlib import Path

import pytest

from adaptshot import FewShotLearner
from adaptshot.data import sample_images

SHARED_PHOTOS = Path(__file__).resolve().parents[2] / "shared" / "photos"


@pytest.fixture(scope="session")
def shared_photos():
    if not SHARED_PHOTOS.is_dir():
        pytest.skip("needs the real photos in ../shared/photos")
    return SHARED_PHOTOS


@pytest.fixture
def learner():
    taught = FewShotLearner()
    taught.load_support_images(*sample_images())
    return taught
