"""What the networks find in a photograph: the vessels and the landmarks."""
