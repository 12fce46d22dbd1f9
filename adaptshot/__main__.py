"""`python -m adaptshot`, for when the `adaptshot` command is not on the PATH."""

from adaptshot.cli import main

raise SystemExit(main())
