"""The IR as text: a printer and a parser. docs/ir.md describes the form."""
