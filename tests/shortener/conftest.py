import re
import traceback
from pathlib import Path

import pytest
from django.contrib.auth.models import Group
from django.db import connection

import shortener

SOURCE = Path(shortener.__file__).parent
WRITES_LINKS = re.compile(r'(INSERT INTO|UPDATE|DELETE FROM) "?shortener_(link|tag)\b')


@pytest.fixture(autouse=True)
def only_the_writer_writes_links():
    """Fail any test in which the product changes a link without going through `links.writing`."""
    strays = []

    def watch(execute, sql, parameters, many, context):
        result = execute(sql, parameters, many, context)
        if WRITES_LINKS.match(sql) and (sql.startswith("INSERT") or context["cursor"].rowcount):
            files = [Path(frame.f_code.co_filename) for frame, _line in traceback.walk_stack(None)]
            ours = [file.name for file in files if file.is_relative_to(SOURCE)]
            # Tests may insert rows through `database.bulk` themselves.
            if set(ours) - {"bulk.py"} and "writing.py" not in ours:
                strays.append(f"{ours[0]}: {sql[:80]}")
        return result

    with connection.execute_wrapper(watch):
        yield strays
    assert strays == []


@pytest.fixture
def signed_in(client, member):
    client.force_login(member)
    return client


@pytest.fixture
def team(member):
    team = Group.objects.create(name="Press")
    member.groups.add(team)
    return team
