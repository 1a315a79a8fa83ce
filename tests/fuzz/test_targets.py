import pytest

from tests.fuzz.targets import NAMES, target


@pytest.mark.parametrize("name", NAMES)
def test_each_fuzzed_property_holds_for_its_seeds(name):
    module = target(name)
    assert module.SEEDS
    for seed in module.SEEDS:
        module.check(seed)
