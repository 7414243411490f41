"""`python -m mtvton_core` is the `mtvton` command."""

from .cli import main

raise SystemExit(main())
