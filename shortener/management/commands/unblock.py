from shortener.management.commands import block
from shortener.moderation import decisions


class Command(block.Command):
    help = "Lift the block on a link."
    decide = staticmethod(decisions.unblock)
