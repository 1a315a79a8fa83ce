from django.urls import path

from shortener.accounts.my_links import my_links
from shortener.accounts.setup import first_administrator

urlpatterns = [
    path("-/setup/<token>", first_administrator, name="setup"),
    path("-/links", my_links, name="my-links"),
]
