from collections import OrderedDict, UserDict, defaultdict, namedtuple
from dataclasses import dataclass, field

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tensorparity.bridge.containers import leaves, map_leaves

Pair = namedtuple("Pair", "left right")


@dataclass(frozen=True, slots=True)
class Frozen:
    value: object


@dataclass
class Derived:
    value: object
    copy: object = field(init=False)

    def __post_init__(self):
        self.copy = self.value


class Row(list):
    pass


class Single(tuple):
    def __new__(cls, only):
        return super().__new__(cls, [only])


BUILDERS = [
    list,
    tuple,
    Row,
    lambda items: Single(items[0]),
    lambda items: Pair(items[0], items[-1]),
    lambda items: dict(enumerate(items)),
    lambda items: OrderedDict(enumerate(items)),
    lambda items: UserDict(enumerate(items)),
    lambda items: defaultdict(list, enumerate(items)),
    lambda items: Frozen(items[0]),
    lambda items: Derived(items[0]),
]
plans = st.recursive(
    st.integers(0, 9),
    lambda inner: st.tuples(st.sampled_from(BUILDERS), st.lists(inner, min_size=1, max_size=3)),
    max_leaves=12,
)


def build(plan, leaf):
    return leaf(plan) if isinstance(plan, int) else plan[0]([build(each, leaf) for each in plan[1]])


@seed(0)
@settings(max_examples=200, deadline=None, database=None)
@given(plans)
def test_mapping_equals_building_from_mapped_leaves_and_spares_the_original(plan):
    original = build(plan, int)
    mapped, expected = map_leaves(str, original), build(plan, str)
    assert (type(mapped), repr(mapped), mapped) == (type(expected), repr(expected), expected)
    assert original == build(plan, int)


def test_other_objects_are_leaves_and_are_listed_once():
    others = [{1}, "text", Frozen, range(3)]
    assert leaves([others, tuple(others)]) == others


def test_a_container_may_repeat_but_not_hold_itself():
    inner = [1]
    assert map_leaves(str, [inner, inner]) == [["1"], ["1"]]
    inner.append({"again": inner})
    with pytest.raises(ValueError, match="list that contains itself"):
        map_leaves(str, inner)
