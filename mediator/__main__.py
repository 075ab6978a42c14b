import sys

from mediator.cli import main

if __name__ == "__main__":
    sys.exit(main())
