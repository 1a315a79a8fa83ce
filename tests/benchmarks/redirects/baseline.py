"""The baseline: a plain Django view with the default middleware, one select and one update."""

import os

import environ
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import models
from django.http import HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.urls import path

settings.configure(
    ALLOWED_HOSTS=["127.0.0.1"],
    SECRET_KEY="baseline",
    ROOT_URLCONF=__name__,
    DATABASES={
        "default": environ.Env.db_url_config(os.environ["DATABASE_URL"]) | {"CONN_MAX_AGE": None}
    },
    INSTALLED_APPS=[
        f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions", "messages")
    ],
    MIDDLEWARE=[
        "django.middleware.security.SecurityMiddleware",
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "django.middleware.clickjacking.XFrameOptionsMiddleware",
    ],
)
application = get_wsgi_application()


class Link(models.Model):
    slug = models.TextField(unique=True)
    url = models.TextField()
    clicks = models.BigIntegerField()

    class Meta:
        app_label = "baseline"

    def __str__(self):
        return self.slug


def visit(request, slug):
    link = get_object_or_404(Link, slug=slug)
    Link.objects.filter(pk=link.pk).update(clicks=models.F("clicks") + 1)
    return HttpResponseRedirect(link.url)


urlpatterns = [path("<slug>", visit)]
