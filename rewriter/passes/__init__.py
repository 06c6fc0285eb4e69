"""The passes over a function's body, one a file, and the pipeline that orders them."""
