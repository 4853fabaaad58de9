import shutil

import pytest

from tests.support.courses import Course


@pytest.fixture
def open_course(serve, tmp_path):
    """Start a daemon with a course. The arguments are those of `Course`."""
    if not shutil.which("bwrap"):
        pytest.skip("bwrap is not installed")
    return lambda **options: Course(serve, tmp_path, **options)
