"""Cost models: what an operation, a DAG and a block cost on a target."""
