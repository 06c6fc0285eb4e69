"""What every benchmark needs: child processes, and tables of results."""
