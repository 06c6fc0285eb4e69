"""Rule files to typed rules."""
