from django.urls import path

from shortener.preview.expand import expand

urlpatterns = [path("expand", expand, name="expand")]
