"""The moderators' work: reports, the queue, decisions, rules, feeds and the admin."""
