"""Lets `python -m gamed` run the `gamed` command."""

from gamed.cli import main

if __name__ == "__main__":
    main(prog_name="gamed")
