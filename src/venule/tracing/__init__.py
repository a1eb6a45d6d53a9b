"""From a label image to the arterial and the venous tree."""
