"""`--measure`: a real compiler, or a user's command, chooses between several results."""
