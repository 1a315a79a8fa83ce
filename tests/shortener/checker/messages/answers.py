def urls(answer):
    return {link["url"] for link in answer["links"]}


def levels(answer):
    """The level of each finding about a message or a link, by its code."""
    return {finding["code"]: finding["level"] for finding in answer["findings"]}
