import sys

from lrlm_core.cli import main

sys.exit(main())
