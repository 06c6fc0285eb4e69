"""Why one rule did or did not change a result, from the record of an explained run.

`inquiry` walks that record, `matcher` finds the rule's pattern in it, and `verdicts` judges each match.
"""
