import pytest


@pytest.fixture(scope="session")
def some_photos(shared_photos, tmp_path_factory):
    """Makes a folder with the first few photos of each class of some training sets."""

    def folder(sets, count):
        top = tmp_path_factory.mktemp("photos")
        for name in sets:
            for source in sorted((shared_photos / "train" / name).iterdir()):
                (top / name / source.name).mkdir(parents=True)
                for photo in sorted(source.iterdir())[:count]:
                    (top / name / source.name / photo.name).write_bytes(photo.read_bytes())
        return top

    return folder
