from django.urls import path

from shortener.redirects import privacy, views

urlpatterns = [
    path("-/go/<path:text>", views.go, name="go"),
    path("-/privacy", privacy.privacy, name="privacy"),
]
