"""The implementations of `Format`. Each joins one language's reader and writer to the driver."""
