"""Where a tournament's matches are played: on this machine, or on a Dask cluster."""
