import time


def eventually(condition, seconds=30):
    """Wait for another process. The bound only ends a hung test; it measures nothing."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.05)
    return result
