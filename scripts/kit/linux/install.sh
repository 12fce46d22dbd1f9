#!/bin/sh
# Installs AdaptShot Lab for this user, from this folder alone. Projects are left as they are.
set -eu
cd "$(dirname "$0")"
target="$HOME/.local/share/adaptshot-lab"

if ! "python@PYTHON@" -c '' 2>/dev/null; then
    echo "This kit needs Python @PYTHON@, which was not found. See README.txt." >&2
    exit 1
fi
# The kit brings its own pip, because Debian and Ubuntu leave theirs out.
"python@PYTHON@" -m venv --clear --without-pip "$target"
set -- wheels/pip-*.whl wheels/adaptshot_lab-*.whl
"$target/bin/python" "$1/pip" --isolated install --no-index --no-compile --find-links wheels "$2[lab]"
"$target/bin/adaptshot" demo
install -m 755 start-adaptshot.sh "$HOME"
echo
echo "Installed. To begin, run start-adaptshot.sh in your home folder."
