"""The outbox. All mail waits here until the background process sends it."""
