import io

from django.core.management import call_command

from shortener.links.domains.models import Domain

MAIN_HOST, GO = "short.example", "go.example.edu"
ON_GO = {"Host": GO}


def command(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue()


def add_domain(*arguments):
    command("domain", "add", *arguments)
    return Domain.objects.latest("pk")


def leads_to(client, host, slug):
    return client.get(f"/{slug}", headers={"Host": host}).get("Location")
