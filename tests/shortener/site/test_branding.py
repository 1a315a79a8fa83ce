from tests.support.server import ROOT

ICON = ROOT / "shortener/static/plainlink/icon.svg"


def test_operator_sets_name_logo_imprint_and_terms(new_server, tmp_path):
    (tmp_path / "imprint.txt").write_text("Universität <Beispiel>\n\nRoom 7", "utf-8")
    with new_server(
        PLAINLINK_NAME="Campus & Links",
        PLAINLINK_LOGO=str(ICON),
        PLAINLINK_IMPRINT=str(tmp_path / "imprint.txt"),
        PLAINLINK_TERMS="https://example.edu/terms",
    ) as server:
        for path in ("/", "/unknown"):
            page = server.request(path).text
            assert all(part in page for part in ("Campus &amp; Links", "/-/logo", "/-/imprint"))
        logo = server.request("/-/logo")
        assert (logo.headers["Content-Type"], logo.body) == ("image/svg+xml", ICON.read_bytes())
        assert "<p>Universität &lt;Beispiel&gt;</p>" in server.request("/-/imprint").text
        assert server.request("/-/terms").headers["Location"] == "https://example.edu/terms"


def test_unset_pages_are_neither_linked_nor_served(client, db):
    for path in ("/-/logo", "/-/imprint", "/-/terms"):
        assert path not in client.get("/").text
        assert client.get(path).status_code == 404
