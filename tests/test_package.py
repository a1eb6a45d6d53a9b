"""The public names, as editors and notebooks look at them."""

import inspect

import pytest

import venule

FUNCTIONS = [name for name in venule.__all__ if inspect.isfunction(getattr(venule, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_signature_can_be_read_and_says_what_is_returned(name):
    signature = inspect.signature(getattr(venule, name))
    assert signature.return_annotation is not signature.empty
