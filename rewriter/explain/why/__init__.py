"""Why one rule did or did not change a result, from the record of an explained run.

`walk` goes through that record, `matcher` finds the rule's pattern in it, `verdicts` judges each match, and
`inquiry` ranks the findings.
"""
