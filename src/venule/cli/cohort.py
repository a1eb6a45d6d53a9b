"""`venule analyze`, `venule quality` and `venule measure`."""
