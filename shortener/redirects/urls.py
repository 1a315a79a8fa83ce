from django.urls import path

from shortener.redirects import views

urlpatterns = [path("-/go/<path:text>", views.go, name="go")]
