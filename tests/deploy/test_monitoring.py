import os
import signal

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.drills.processes import workers_of
from tests.support.postgres import Cluster
from tests.support.server import Server
from tests.support.waiting import eventually

TOKEN = {"Authorization": "Bearer scraper"}


def scrape(server):
    answer = server.request("/-/metrics", headers=TOKEN)
    assert answer.status == 200
    return {
        (sample.name.removeprefix("plainlink_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(answer.text)
        for sample in family.samples
    }


def test_metrics_are_summed_over_workers_and_outlive_them(new_server):
    with new_server(workers=2, PLAINLINK_METRICS_TOKEN="scraper") as server:
        slug = server.shorten("https://example.org/")
        eventually(lambda: scrape(server)["workers",] == 2)
        workers = workers_of(server)
        for resting in workers:
            os.kill(resting, signal.SIGSTOP)
            assert [server.visit(slug).status for _n in range(10)] == [302] * 10
            os.kill(resting, signal.SIGCONT)
        eventually(lambda: scrape(server)["lane_answers_total", "redirect"] == 20)
        assert scrape(server)["cache_lookups_total", "miss"] >= 2

        server.process.send_signal(signal.SIGHUP)
        eventually(lambda: not set(workers) & set(workers_of(server)))
        server.visit(slug)
        eventually(lambda: scrape(server)["lane_answers_total", "redirect"] == 21)
        eventually(lambda: scrape(server)["workers",] == 2)
        figures = scrape(server)
        assert figures["page_seconds_bucket", "+Inf"] == figures["page_seconds_count",] > 0


@pytest.mark.parametrize(
    ("token", "offered"),
    [("", ""), ("", "Bearer "), ("scraper", ""), ("scraper", "Bearer x"), ("scraper", "Bearer é")],
)
def test_metrics_need_the_token(client, settings, db, token, offered):
    settings.PLAINLINK_METRICS_TOKEN = token
    assert client.get("/-/metrics", headers={"Authorization": offered}).status_code == 404


@pytest.mark.usefixtures("cluster")
def test_node_without_its_database_is_alive_and_measured_but_not_ready(tmp_path):
    with (
        Cluster(fsync="off") as own,
        Server(tmp_path, DATABASE_URL=own.url(), PLAINLINK_METRICS_TOKEN="scraper") as server,
    ):
        own.stop("immediate")
        eventually(lambda: scrape(server)["workers_without_database",] == 1)
        assert (server.request("/-/live").status, server.request("/healthz").status) == (200, 503)
        own.start()
        eventually(lambda: server.request("/healthz").status == 200)
