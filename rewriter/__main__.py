from rewriter.cli import script

script()
