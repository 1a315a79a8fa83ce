"""What the checks, rules and feeds say about every address that a link passes."""
