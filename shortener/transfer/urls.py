from django.urls import path

from shortener.transfer import views

urlpatterns = [
    path("-/export", views.export, name="export"),
    path("-/links/clicks.csv", views.clicks_csv, name="clicks-csv"),
]
