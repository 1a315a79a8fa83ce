"""What a URL means. No models, no network, and no need for Django settings."""

from urlcore.addresses import is_public_address, plain_address
from urlcore.analysis import Analysis, Step, analyze, normalize
from urlcore.characters import visible
from urlcore.confusables import look_key
from urlcore.errors import InvalidUrl
from urlcore.findings import Finding, Level
from urlcore.parsing import parse
from urlcore.policy import DANGEROUS_SCHEMES, MAX_LENGTH, Policy
from urlcore.sites import is_public_suffix, site_of
from urlcore.url import Part, Url

__all__ = [
    "DANGEROUS_SCHEMES",
    "MAX_LENGTH",
    "Analysis",
    "Finding",
    "InvalidUrl",
    "Level",
    "Part",
    "Policy",
    "Step",
    "Url",
    "analyze",
    "is_public_address",
    "is_public_suffix",
    "look_key",
    "normalize",
    "parse",
    "plain_address",
    "site_of",
    "visible",
]
