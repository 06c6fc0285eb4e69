"""What the passes need to know of a skeleton. Nothing here changes one."""
