"""`venule train quality` and `venule evaluate quality`."""
