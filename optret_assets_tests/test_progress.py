import pytest

from optret_assets.interface.progress import in_words


@pytest.mark.parametrize(
    ("done", "seconds", "expected"),
    [
        (10, 2, "10/100 partitions"),
        (25, 10, "25/100 partitions, about 30 s left"),
        (25, 600, "25/100 partitions, about 30 min left"),
        (10, 3600, "10/100 partitions, about 9.0 hours left"),
        (100, 60, "100/100 partitions"),
    ],
)
def test_the_time_left_follows_the_pace_so_far(done, seconds, expected):
    assert in_words("partitions", done, 100, seconds) == expected
