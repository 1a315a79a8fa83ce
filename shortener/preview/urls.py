from django.urls import path

from shortener.preview.pictures import picture

urlpatterns = [path("-/picture/<int:pk>", picture, name="picture")]
