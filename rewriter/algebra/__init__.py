"""Makes a DAG of pure values cheaper: the steps around saturation, and the rounds that repeat them."""
