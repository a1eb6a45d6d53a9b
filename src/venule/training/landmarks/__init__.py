"""Training the network of the disc, the cup and the fovea."""
