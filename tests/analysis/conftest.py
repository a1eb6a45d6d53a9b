import pytest

import venule


@pytest.fixture(scope="session")
def eye(retina_path):
    return venule.analyze(retina_path)
