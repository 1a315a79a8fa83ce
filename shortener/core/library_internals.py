"""A check for code that relies on parts of a library that its authors may rename at any time."""


class UnsupportedLibrary(RuntimeError):
    """The installed version of a library lacks something that Plainlink relies on."""


def require_internals(library: str, owner: object, *names: str) -> None:
    """Raise unless `owner` has all these attributes. Call it before setting or overriding them.

    Python lets us set an attribute, or override a method, that the library no longer has. Our
    code would then never run, and nothing would say so. Also cap the library in pyproject.toml.
    """
    if missing := [name for name in names if not hasattr(owner, name)]:
        raise UnsupportedLibrary(
            f"The installed {library} has no {', '.join(missing)}, which Plainlink relies on. "
            f"Install the version of {library} that Plainlink's requirements.txt names."
        )
