"""The public functions, which check their options and hand the work to the driver."""
