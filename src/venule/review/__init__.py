"""`venule review`: the report served on this machine, with its vessels and landmarks editable."""
