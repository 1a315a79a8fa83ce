"""When a host may be shown in Unicode."""


def unicode_name(host: str) -> str:
    import ada_url

    return ada_url.idna.decode(host)


def is_safe_to_show(host: str) -> bool:
    return "xn--" not in host
