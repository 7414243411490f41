"""`python -m training`: see docs/training.md."""

from .cli import main

raise SystemExit(main())
