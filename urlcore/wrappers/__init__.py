"""Addresses inside other addresses. They are read from the text, without using the network."""

from urlcore.wrappers.carried import carried_addresses
from urlcore.wrappers.damage import broken_wrapper
from urlcore.wrappers.unwrapping import (
    MAX_WRAPPERS,
    hides_address,
    is_gateway,
    other_destinations,
    shows_copy,
    unwrap,
    unwrap_all,
)

__all__ = [
    "MAX_WRAPPERS",
    "broken_wrapper",
    "carried_addresses",
    "hides_address",
    "is_gateway",
    "other_destinations",
    "shows_copy",
    "unwrap",
    "unwrap_all",
]
