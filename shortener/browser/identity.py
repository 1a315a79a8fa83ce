"""What our browser says about itself. A page that hides from checkers should see a visitor."""

from typing import Any

USER_AGENT = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/{major}.0.0.0 Safari/537.36"
)


def chrome_on_windows(version: str) -> dict[str, Any]:
    """The parameters of `Emulation.setUserAgentOverride`.

    They set the user agent, the `sec-ch-ua` headers and `navigator` together, since any
    disagreement between those gives a checker away.
    """
    brands = {"Google Chrome": version, "Chromium": version, "Not_A Brand": "24.0.0.0"}
    return {
        "userAgent": USER_AGENT.format(major=version.partition(".")[0]),
        "acceptLanguage": "en-US,en",
        "platform": "Win32",
        "userAgentMetadata": {
            "brands": [
                {"brand": name, "version": full.partition(".")[0]} for name, full in brands.items()
            ],
            "fullVersionList": [{"brand": name, "version": full} for name, full in brands.items()],
            "fullVersion": version,
            "platform": "Windows",
            "platformVersion": "19.0.0",
            "architecture": "x86",
            "bitness": "64",
            "model": "",
            "mobile": False,
        },
    }
