"""The web app manifest, with which a phone installs the site and offers it in the share sheet."""

from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.cache import cache_control

ICON_SIZES = (192, 512)


@cache_control(max_age=600)
def manifest(request: HttpRequest) -> JsonResponse:
    icons = [
        {
            "src": static(f"plainlink/icon-{size}.png"),
            "sizes": f"{size}x{size}",
            "type": "image/png",
            "purpose": purpose,
        }
        for size in ICON_SIZES
        for purpose in ("any", "maskable")
    ]
    content = {
        "id": reverse("shorten"),
        "name": settings.PLAINLINK_NAME,
        "short_name": settings.PLAINLINK_NAME,
        "scope": reverse("shorten"),
        "start_url": reverse("expand"),
        "display": "standalone",
        "theme_color": "#0b5cad",
        "icons": icons,
        "share_target": {
            "action": reverse("expand"),
            "method": "POST",
            "enctype": "multipart/form-data",
            "params": {
                "title": "title",
                "text": "text",
                "url": "url",
                # We take any file, since the answer names those that we cannot read.
                "files": [{"name": "file", "accept": ["*/*"]}],
            },
        },
    }
    return JsonResponse(content, content_type="application/manifest+json")
