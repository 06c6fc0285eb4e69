"""What a writer of any source language needs, between SSA form and text.

A writer describes its language in a `Language`, calls `lower`, and prints the result with a subclass of
`Printer`.
"""
