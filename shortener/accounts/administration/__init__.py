"""What staff may do to accounts and groups in the admin, and how it is recorded."""
