import sys

from tensorparity.cli import main

sys.exit(main())
