#!/bin/sh
# Opens the quickstart or, given a folder of photos, a workbench on it.
exec "$HOME/.local/share/adaptshot-lab/bin/adaptshot" lab "$@"
