from django.urls import path

from shortener.transfer import views
from shortener.transfer.sheets import pages

urlpatterns = [
    path("-/export", views.export, name="export"),
    path("-/links/clicks.csv", views.clicks_csv, name="clicks-csv"),
    path("-/links/selected/export", views.export_selected, name="export-selected"),
    path("-/links/selected/qr", views.qr_codes, name="qr-codes"),
    path("-/links/upload", pages.upload, name="upload-sheet"),
    path("-/links/upload/<key>", pages.uploaded_sheet, name="uploaded-sheet"),
    path("-/links/upload/<key>/download", pages.returned_sheet, name="returned-sheet"),
]
