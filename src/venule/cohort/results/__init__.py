"""What a result folder holds: the store, and the tables made from it."""
