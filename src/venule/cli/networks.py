"""`venule train` and `venule evaluate` for the artery/vein and landmark networks."""
