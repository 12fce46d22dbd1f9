import runpy
import shutil
import subprocess
import sys

import pytest

MB = 1_000_000


@pytest.fixture
def make_kit(checkout, run, tmp_path):
    def make(system, *options):
        kit = tmp_path / "clé USB" / system
        said = run(sys.executable, checkout / "scripts" / "make_kit.py", system, kit, *options)
        return kit, said

    yield make
    shutil.rmtree(tmp_path, ignore_errors=True)


def test_the_windows_kit_is_complete_for_windows(make_kit, checkout):
    kit, said = make_kit("windows", "--python", "3.13")
    assert '"Windows installer (64-bit)" of Python 3.13' in said
    assert (kit / "notebooks" / "01_quickstart.ipynb").exists()
    installer = (kit / "Install.bat").read_bytes()
    assert b"py -3.13 " in installer
    assert installer.count(b"\n") == installer.count(b"\r\n")

    next(kit.glob("wheels/pywinpty-*-win_amd64.whl")).unlink()  # needed on Windows alone
    script = runpy.run_path(str(checkout / "scripts" / "make_kit.py"))
    with pytest.raises(subprocess.CalledProcessError):
        script["check_complete"](kit / "wheels", script["SYSTEMS"]["windows"], "3.13")


def test_the_linux_kit_installs_and_runs_with_no_network(make_kit, offline, run):
    kit, _ = make_kit("linux")
    lab_download = [path for path in kit.glob("wheels/*") if not path.name.startswith("pip-")]
    assert sum(path.stat().st_size for path in lab_download) <= 135 * MB

    session = """
        set -e
        PATH="$2:$PATH" sh "$1/install.sh"
        rm -r "$1"
        cd
        mkfifo said
        ./start-adaptshot.sh --no-browser > said &
        trap 'kill $!' EXIT
        "$2/python" -c "$3" "$(grep -m 1 -o 'http://.*' said)"
        ls "AdaptShot Lab"
    """
    fetch = "import sys, urllib.request as web; print(web.urlopen(sys.argv[1]).read())"
    said = run(*offline, "sh", "-c", session, "sh", kit, f"{sys.prefix}/bin", fetch)
    assert "query_1_healthy_maize.jpg" in said
    assert "<title>JupyterLab</title>" in said
    assert said.count("\n01_quickstart.ipynb\n") == 1


def test_a_folder_in_use_is_not_made_into_a_kit(checkout, tmp_path):
    (tmp_path / "thesis.docx").touch()
    command = [sys.executable, checkout / "scripts" / "make_kit.py", "linux", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert "not empty" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.docx"]
