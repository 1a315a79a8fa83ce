"""The admin's pages that belong to no table: route, view and name."""

from django.views.decorators.http import require_POST

from shortener.moderation.admin import audit, deciding, feeds, queue, suspensions, waves

PAGES = [
    ("decide/", require_POST(queue.decide), "decide"),
    ("block-sites/", require_POST(deciding.block_sites), "block-sites"),
    ("switch/", require_POST(waves.switch), "switch"),
    ("hold/", require_POST(waves.hold), "hold"),
    ("undo/<int:pk>/", require_POST(audit.undo_entry), "undo"),
    ("feed-forecast/<int:pk>/", feeds.show_draft, "feed-draft"),
    ("suspensions/", suspensions.suspensions, "suspensions"),
    ("suspensions/<int:pk>/end/", require_POST(suspensions.reinstate), "reinstate"),
]
