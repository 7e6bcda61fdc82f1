from collections import Counter
from types import SimpleNamespace

from tests.nights import NIGHTS, due_on


def item(name, *, is_weekly=False):
    return SimpleNamespace(nodeid=name, get_closest_marker=lambda _: is_weekly)


def test_a_week_runs_each_slow_test_once_and_each_small_one_every_night():
    slow = [item(f"a[{n}]") for n in range(30)] + [item(name, is_weekly=True) for name in "bcd"]
    small = [item("e"), item("f[1]"), item("f[2]")]
    runs = Counter(each.nodeid for night in range(NIGHTS) for each in due_on(night, slow + small))
    assert runs == {each.nodeid: 1 for each in slow} | {each.nodeid: NIGHTS for each in small}
