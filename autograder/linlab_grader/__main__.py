import sys

from linlab_grader.cli import main

sys.exit(main())
