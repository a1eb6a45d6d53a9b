"""Training the artery/vein networks."""
