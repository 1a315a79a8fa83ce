from django.urls import path

from shortener.preview.browsing.pictures import picture
from shortener.preview.expand_page import expand_page

urlpatterns = [
    path("expand", expand_page, name="expand"),
    path("-/picture/<int:pk>", picture, name="picture"),
]
