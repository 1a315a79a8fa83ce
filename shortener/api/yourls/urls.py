from django.urls import path

from shortener.api.yourls import views
from shortener.api.yourls.endpoint import yourls_api

urlpatterns = [
    path("yourls-api.php", yourls_api),
    path("-/yourls", views.signature_page, name="yourls-signature"),
    path("-/yourls/<int:pk>/revoke", views.revoke, name="yourls-revoke"),
]
