import hashlib


def digest(secret: str) -> str:
    """What is stored of a random secret. With 192 bits or more it needs no salt and no slowness."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
