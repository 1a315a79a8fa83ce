from django.urls import path

from shortener.checker.expand_page import expand_page
from shortener.checker.installing import manifest

urlpatterns = [
    path("expand", expand_page, name="expand"),
    path("-/manifest.webmanifest", manifest, name="manifest"),
]
