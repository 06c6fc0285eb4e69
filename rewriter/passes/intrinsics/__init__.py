"""Applies rules to derivatives and texture lookups, one basic block at a time.

    a = dFdx(x); b = dFdy(x); w = abs(a) + abs(b);   ->   w = fwidth(x);

The block's calls are lifted into the DAG as nodes, the rules run on what the block computes, and the nodes
that are left become calls in the same block again. The same invocations run all of it, and it writes nothing
that a lookup could see. So whatever the rules do, no convergent operation moves in the control flow.
"""
