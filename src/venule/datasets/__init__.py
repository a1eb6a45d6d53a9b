"""Folders of labelled photographs, for training and scoring."""
