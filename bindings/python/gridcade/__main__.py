import sys

from gridcade.cli import main

sys.exit(main())
