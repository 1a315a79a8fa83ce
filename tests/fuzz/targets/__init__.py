"""One module a parser. Each has `SEEDS`, and a `check(data)` that asserts what must always hold."""

import pkgutil
from importlib import import_module

NAMES = [module.name for module in pkgutil.iter_modules(__path__)]


def target(name):
    return import_module(f"{__name__}.{name}")
