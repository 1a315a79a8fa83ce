"""An app that has only migrations: one of each kind that a release may need."""
