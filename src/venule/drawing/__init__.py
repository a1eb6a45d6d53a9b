"""Pictures of one photograph with what was found in it: the overlay, and notebook views."""
