from django.urls import path
from django.views.generic import TemplateView

from shortener.moderation import views

urlpatterns = [
    path("-/report/<path:slug>", views.report, name="report"),
    path("-/appeal/<path:slug>", views.appeal, name="appeal"),
    path(
        "-/reported",
        TemplateView.as_view(template_name="moderation/reported.html"),
        name="reported",
    ),
    path(
        "-/appealed",
        TemplateView.as_view(template_name="moderation/appealed.html"),
        name="appealed",
    ),
    path(".well-known/security.txt", views.security_txt),
]
