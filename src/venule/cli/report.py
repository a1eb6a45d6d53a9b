"""`venule report`."""
