"""What is in the retina: vessels, landmarks and vessel trees."""
