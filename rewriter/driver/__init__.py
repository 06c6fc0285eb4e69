"""The one loop that optimises a program in any format, and the verifier of its results."""
