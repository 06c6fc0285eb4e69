"""Text to syntax trees: the lexer, the preprocessor and the parser."""
