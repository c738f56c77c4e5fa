"""`python -m posigram` is the `posigram` command."""

import sys

from ._command import main

sys.exit(main())
