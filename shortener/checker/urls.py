from django.urls import path

from shortener.checker.expand_page import expand_page

urlpatterns = [path("expand", expand_page, name="expand")]
