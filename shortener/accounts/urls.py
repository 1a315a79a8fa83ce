from django.urls import path

from shortener.accounts.setup import first_administrator

urlpatterns = [path("-/setup/<token>", first_administrator, name="setup")]
