from django.conf import settings
from django.contrib import admin
from django.contrib.admin.apps import AdminConfig


class ModerationAdminSite(admin.AdminSite):
    site_header = site_title = settings.PLAINLINK_NAME


class ModerationAdminConfig(AdminConfig):
    default_site = "shortener.moderation.admin_site.ModerationAdminSite"
