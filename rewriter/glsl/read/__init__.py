"""StatementSyntax trees to programs."""
