"""`python -m rewriter`."""

from rewriter.cli import script

if __name__ == "__main__":
    script()
