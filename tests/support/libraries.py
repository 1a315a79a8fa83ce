"""What the fork server imports once, so that the programs forked from it need not.

No module here may read Django's settings as it is imported: each program has its own.
"""

# ruff: noqa: F401
import gc

import aiohttp
import cryptography.fernet
import django.contrib.admin
import django.contrib.auth.hashers
import django.core.handlers.asgi
import django.core.management.commands.migrate
import django.db.backends.postgresql.base
import django.db.backends.sqlite3.base
import fido2.server
import gunicorn.app.base
import jinja2
import psycopg_pool
import pydantic.main
import pydantic.types
import requests
import uvicorn_worker
import uvloop

import urlcore

# Looking for garbage among these modules would make each fork copy their memory.
gc.freeze()
