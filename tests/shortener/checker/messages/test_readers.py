"""Documents, pictures and drawn codes. Most are read in this process, which is faster."""

import json
import re
from base64 import b64encode, encodebytes
from io import BytesIO, StringIO
from urllib.parse import quote

import openpyxl
import pytest
import segno
from django.core.files.base import ContentFile
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from shortener.checker.expansion import message_as_json
from shortener.checker.messages.checking import check_message, parts_of_files, parts_of_text
from shortener.checker.messages.files import File
from shortener.checker.messages.parts import Kind, Part
from shortener.checker.messages.readers import pdf as pdf_reader
from shortener.checker.messages.readers.table import parts_of
from tests.shortener.checker.messages.answers import levels, urls
from tests.support.documents import line, office, pdf, squares, stream
from tests.support.qr_pictures import code, saved
from tests.support.server import ROOT
from tests.urlcore.data import conformance

LINK = "https://example.org/a"
OTHER = "https://example.net/b"
LOGIN = "https://paypal.com.account-check.example/login"
MATRIX = segno.make_qr(LINK).matrix


@pytest.fixture
def read(db):
    def check(data, name="upload", **more):
        data = data.encode() if isinstance(data, str) else data
        return message_as_json(check_message(list(parts_of(File(data, name, **more)))))

    return check


def unread(answer):
    assert not answer["complete"]
    return " ".join(each["message"] for each in answer["findings"] if each["code"] == "unread-part")


def covered(picture):
    picture = picture.convert("L")
    ImageDraw.Draw(picture).rectangle([picture.width * at for at in (0.4, 0.4, 0.9, 0.9)], 255)
    return picture


@pytest.mark.parametrize(
    ("name", "link"),
    [
        *((name, LOGIN) for name in ("qr.svg", "qr.pdf", "qr.heic", "qr-table.html")),
        *((name, LOGIN) for name in ("qr-svg-attached.eml", "pdf-attached.eml")),
        ("qr-mecard.png", "https://example.org/desk"),
        ("qr-blank-in-path.png", "https://example.org/files/summer%20menu.exe"),
    ],
)
def test_case_gives_its_link_in_the_confined_process(check_file, name, link):
    answer = check_file((ROOT / "tests/cases/messages" / name).read_bytes(), name)
    assert (urls(answer), answer["complete"]) == ({link}, True)
    assert (answer["level"] in ("warning", "danger")) == (name != "qr-mecard.png")


def test_documents_of_real_programs_give_their_links(read):
    cases = json.loads(conformance("files/expected.json"))
    documents = [case for case in cases if case["file"].endswith((".pdf", ".docx", ".xlsx"))]
    assert documents
    for case in documents:
        answer = read((ROOT.parent / "shared/conformance/files" / case["file"]).read_bytes())
        assert (set(case["links"]) - urls(answer), answer["complete"]) == (set(), True), case


def test_several_files_are_one_message_and_the_unread_one_is_named(db):
    files = {"a.pdf": pdf(line(LINK)), "b.7z": b"7z\0\4", "c.docx": office(f"<w:t>{OTHER}</w:t>")}
    parts = parts_of_files([ContentFile(data, name) for name, data in files.items()])
    answer = message_as_json(check_message(parts))
    assert urls(answer) == {LINK, OTHER}
    assert "“b.7z”" in unread(answer)


@pytest.mark.parametrize("name", ["a.xyz", "a.pdf.js", "a.hta. "])
@pytest.mark.parametrize("text", [LINK, f"<p>{LINK}"])
def test_text_with_an_unknown_ending_gives_its_links_but_no_all_clear(read, name, text):
    answer = read(text, name)
    assert urls(answer) == {LINK}
    assert name.strip() in unread(answer)


@pytest.mark.parametrize("start", ["BM", "GIF89a", "PK", "MM", "About %PDF- files"])
def test_text_that_begins_like_a_file_is_still_text(read, start):
    answer = read(f"{start} {LINK}")
    assert (urls(answer), answer["complete"]) == ({LINK}, True)


def test_files_left_over_at_a_limit_are_named(db):
    mailbox = "From a 10:00\nFrom: a@a.org\nSubject: Hello\n\nHello\n" * 100
    files = [("a.txt", LINK), ("b.mbox", mailbox), ("c.txt", OTHER)]
    parts = parts_of_files([ContentFile(text.encode(), name) for name, text in files])
    assert {part.content for part in parts if part.kind == Kind.OVER_LIMIT} == {"b.mbox", "c.txt"}


def test_many_files_with_long_names_are_read(db):
    parts = parts_of_files([ContentFile(LINK.encode(), "ü" * 250 + ".txt") for _each in range(100)])
    assert parts == [Part(Kind.TEXT, LINK)] * 100


def test_page_that_begins_like_a_picture_is_still_a_page(read):
    page = saved(Image.new("L", (1, 1)), "GIF") + f'<a href="{LINK}">Pay</a>'.encode()
    assert urls(read(page, "a.html")) == {LINK}


@pytest.mark.parametrize(
    ("content", "links"),
    [
        (r"MEBKM:TITLE:Desk;URL:https\://example.org/a;;", {LINK}),
        ("https://example.org/a.", {"https://example.org/a."}),
        ("https://example.org is our site", {"https://example.org/"}),
    ],
)
def test_code_gives_the_address_that_a_phone_opens(db, content, links):
    assert urls(message_as_json(check_message([Part(Kind.QR_CODE, content)]))) == links


@pytest.mark.parametrize("format", ["BMP", "TIFF", "AVIF"])
def test_code_is_read_in_other_picture_formats(read, format):
    assert urls(read(saved(code(LINK).convert("RGB"), format))) == {LINK}


@pytest.mark.parametrize("format", ["TIFF", "GIF"])
def test_every_page_or_frame_of_a_picture_is_searched(read, format):
    first, *others = code(LINK), Image.new("1", code(LINK).size), code(OTHER)
    assert urls(read(saved(first, format, save_all=True, append_images=others))) == {LINK, OTHER}


@pytest.mark.parametrize(
    "change",
    [
        covered,
        lambda picture: ImageOps.invert(covered(picture)),
        lambda picture: covered(picture).rotate(25, expand=True, fillcolor=255),
        lambda picture: picture.crop((0, 0, picture.width, picture.height // 2)),
    ],
)
def test_code_that_we_cannot_decode_is_named(read, change):
    assert "“scan.png”" in unread(read(saved(change(code(LINK))), "scan.png"))


@pytest.mark.parametrize("square", [10, 40])
def test_blurred_code_is_read_or_named(read, square):
    segno.make_qr(LOGIN).save(file := BytesIO(), kind="png", scale=square)
    picture = Image.open(file).convert("L")
    blurred = [picture.filter(ImageFilter.GaussianBlur(square * share)) for share in (0.6, 0.7)]
    assert urls(read(saved(blurred[0], "PNG"))) == {LOGIN}
    assert "could not decode" in unread(read(saved(blurred[1], "PNG")))


def test_good_code_does_not_hide_one_that_we_cannot_decode(read):
    both = Image.new("L", (500, 250), 255)
    both.paste(code(LINK), (0, 0))
    both.paste(covered(code(OTHER)), (250, 0))
    answer = read(saved(both))
    assert urls(answer) == {LINK}
    assert "could not decode" in unread(answer)


def test_ticked_radio_buttons_are_no_code(read):
    draw = ImageDraw.Draw(form := Image.new("L", (400, 100), 255))
    for x in (50, 200):
        draw.circle((x, 50), 21, outline=0, width=6)
        draw.circle((x, 50), 9, fill=0)
    assert levels(read(saved(form))) == {"no-qr-code": "warning"}


def drawn(dark, light, start="", end="\n", rows=MATRIX):
    return "".join(start + "".join(dark if x else light for x in row) + end for row in rows)


def half_blocks():
    segno.make_qr(LINK).terminal(text := StringIO(), compact=True)
    return text.getvalue()


def svg(**options):
    return segno.make_qr(LINK).svg_inline(scale=4, **options)


DRAWINGS = {
    "styled cells": drawn('<td style="background:#111"></td>', "<td></td>", "<tr>", "</tr>"),
    "classes": "<style>.b{background-color:rgb(0,0,80)}</style><table>"
    + drawn('<td class="b">&nbsp;</td>', '<td class="w">&nbsp;</td>', "<tr>", "</tr>"),
    "rows of boxes": drawn('<div style="background:#000"></div>', "<div></div>", "<div>", "</div>"),
    "grid": drawn('<div style="background:#000"></div>', "<div></div>"),
    "blocks": drawn("██", "  ", "> "),
    "narrow blocks": drawn("█", " "),
    "half blocks": half_blocks(),
    "entities": "<p>" + drawn("&#9608;&#9608;", "&nbsp;&nbsp;", end="<br>"),
    "hidden blocks": "<p>" + drawn("█", '<span style="color:transparent">█</span>', end="<br>"),
    "svg element": f"<p>Scan&nbsp;this {svg()}",
    "svg address": f'<img src="data:image/svg+xml,{quote(svg())}">',
    "svg in base64": f'<img src="data:image/svg+xml;base64,{b64encode(svg().encode()).decode()}">',
    "white svg": svg(dark="white"),
}


@pytest.mark.parametrize("kind", DRAWINGS)
def test_drawn_code_is_read(read, kind):
    source = DRAWINGS[kind]
    answer = read(f"<table>{source}" if source.startswith("<tr") else source)
    assert (urls(answer), answer["complete"]) == ({LINK}, True)


@pytest.mark.parametrize(
    "address",
    [
        lambda png: f"application/octet-stream;base64,{b64encode(png).decode()}",
        lambda png: f"image/png;base64, {encodebytes(png).decode()}".replace("\n", "\n  "),
        lambda png: f"image/png,{quote(png)}",
    ],
    ids=["other type", "blanks", "escapes"],
)
def test_picture_inside_a_page_is_read_however_it_is_written(read, address):
    answer = read(f'<img src="data:{address(saved(code(LINK), "PNG"))}">')
    assert (urls(answer), answer["complete"]) == ({LINK}, True)


def test_pasted_block_characters_are_read(db):
    assert urls(message_as_json(check_message(parts_of_text(half_blocks())))) == {LINK}


def test_drawn_code_that_we_cannot_decode_is_no_all_clear(read):
    rows = [*MATRIX[:8], *MATRIX[:7:-1]]
    assert "decode" in unread(
        read("<table>" + drawn("<td bgcolor=000000>", "<td>", "<tr>", rows=rows))
    )


@pytest.mark.parametrize(
    "text",
    ["■ An item\n" * 120, "<table>" + ("<tr>" + "<td bgcolor=red>1<td>2" * 15) * 30],
    ids=["list", "table"],
)
def test_list_or_table_of_figures_is_no_drawn_code(read, text):
    assert read(text)["complete"]


def test_svg_gives_its_links_and_text_and_says_that_it_has_a_script(read):
    answer = read(
        f"""<?xml version="1.0"?><!DOCTYPE s:svg [<!ENTITY to "{LINK}">]>
        <s:svg xmlns:s="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink"
          width="9" height="9"><s:a x:href="&to;"><s:text>paypal.com</s:text></s:a>
        <s:text>{OTHER}</s:text><s:text>more</s:text><s:script/></s:svg>"""
    )
    assert urls(answer) == {LINK, OTHER}
    assert "link-text-mismatch" in levels(answer["links"][0])
    assert "script-not-run" in levels(answer)


def test_svg_cannot_draw_a_file_of_ours(read, tmp_path):
    code(LINK).save(ours := tmp_path / "ours.png")
    picture = f'<svg width="200" height="200"><image href="{ours}" width="200" height="200"/></svg>'
    assert urls(read(picture)) == set()


def test_pdf_gives_its_links_text_and_codes(read):
    link = f"/Annots[<</Subtype/Link/Rect[100 697 160 711]/A<</S/URI/URI({LINK})>>>>]"
    answer = read(pdf(line("paypal.com") + line(OTHER, 686), squares("https://c.org/"), page=link))
    assert urls(answer) == {LINK, OTHER, "https://c.org/", "https://paypal.com/"}
    assert (answer["links"][0]["url"], answer["complete"]) == (LINK, True)
    assert "link-text-mismatch" in levels(answer["links"][0])


@pytest.mark.parametrize(
    "options",
    [
        {"catalog": f"/OpenAction<</S/URI/U#52I<{LINK.encode().hex()}>>>"},
        {"page": "/Annots[<</Subtype/Widget/A<</S/URI/URI 100 0 R>>>>]", "objects": [f"({LINK})"]},
        {"page": f"/Annots[<</Subtype/Widget/A<</S/SubmitForm/F({LINK})>>>>]"},
        {"page": f"/Annots[<</Subtype/Text/Contents(See \\({LINK}\\))>>]"},
        {
            "catalog": "/Names<</EmbeddedFiles<</Names[(a)<</F(a.txt)/EF<</F 100 0 R>>>>]>>>>",
            "objects": [stream(LINK)],
        },
        {
            "page": "/Annots[<</Subtype/FileAttachment/FS<</F(a.txt)/EF<</F 100 0 R>>>>>>]",
            "objects": [stream(LINK)],
        },
        {"catalog": f"/URI<</Base({LINK})>>"},
    ],
    ids=["opening", "button", "form", "comment", "attachment", "pinned file", "base"],
)
def test_pdf_gives_the_links_that_are_not_on_its_pages(read, options):
    answer = read(pdf("", **options))
    assert (urls(answer), answer["complete"]) == ({LINK}, True)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"catalog": "/OpenAction<</S/JavaScript/J#53(app.alert(1))>>"}, "a.pdf.*script"),
        ({"page": "/AA<</O<</S/Launch/F(notes.txt)>>>>"}, "a.pdf.*script"),
        ({"page": "/Annots[<</Subtype/Movie/Movie<</F<</F(b.bin)/EF<<>>>>>>>>]"}, "b.bin"),
        (
            {
                "trailer": "/Encrypt 100 0 R/ID[(a)(a)]",
                "objects": [f"<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"],
            },
            "a.pdf.*encrypted",
        ),
    ],
    ids=["script", "program", "film", "password"],
)
def test_pdf_names_what_we_did_not_read(read, options, reason):
    assert re.search(reason, unread(read(pdf(line("Hello"), **options), "a.pdf")))


def test_program_inside_a_pdf_is_a_danger(read):
    catalog = "/Names<</EmbeddedFiles<</Names[(a)<</F(a.js)/EF<</F 100 0 R>>>>]>>>>"
    answer = read(pdf("", catalog=catalog, objects=[stream("run()")]))
    assert levels(answer)["attached-program"] == "danger"


def test_pdf_link_broken_across_lines_gives_no_cut_off_address(read):
    areas = ("100 697 208 711", "100 683 125 697")
    links = "".join(f"<</Subtype/Link/Rect[{at}]/A<</S/URI/URI({LINK}bout)>>>>" for at in areas)
    text = line(LINK) + line("bout", 686) + line(OTHER, 672)
    assert urls(read(pdf(text, page=f"/Annots[{links}]"))) == {f"{LINK}bout", OTHER}


def test_long_pdf_says_what_was_left_out(read, monkeypatch):
    monkeypatch.setattr(pdf_reader, "MAX_SEARCHED_PAGES", 1)
    answer = read(pdf("", line(LINK) + squares(OTHER)))
    assert (urls(answer), levels(answer)) == ({LINK}, {"message-cut": "warning"})
    assert "only the first 50 pages" in answer["summary"]


def test_scanned_pdf_without_a_code_is_no_all_clear(read):
    assert levels(read(saved(Image.new("L", (99, 99)), "PDF"))) == {"no-qr-code": "warning"}


def field(*codes):
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    runs = "".join(f"<w:r><w:instrText>{each}</w:instrText></w:r>" for each in codes)
    return f"<w:p>{mark('begin')}{runs}{mark('separate')}<w:t>paypal.com</w:t>{mark('end')}</w:p>"


@pytest.mark.parametrize(
    "body",
    [
        '<w:p><w:hyperlink r:id="0"><w:t>pay</w:t><w:t>pal.com</w:t></w:hyperlink></w:p>',
        '<a:p><a:r><a:rPr><a:hlinkClick r:id="0"/></a:rPr><a:t>paypal.com</a:t></a:r></a:p>',
        field(" HYPER", 'LINK \\o "a tip" "https://exam', 'ple.org/a" \\h'),
        f'<w:p><w:fldSimple w:instr="HYPERLINK {LINK}"><w:t>paypal.com</w:t></w:fldSimple></w:p>',
    ],
    ids=["word", "slide", "field", "simple field"],
)
def test_office_link_is_compared_with_its_text(read, body):
    answer = read(office(body, [("hyperlink", LINK)] if "r:id" in body else []))
    assert (urls(answer), answer["complete"]) == ({LINK, "https://paypal.com/"}, True)
    assert "link-text-mismatch" in levels(answer["links"][0])


def test_office_file_gives_its_headers_and_pictures_but_not_its_authors_folders(read):
    members = {"header1.xml": f"<hdr><p><t>{LINK}</t></p></hdr>", "1.png": saved(code(OTHER))}
    relationships = [("attachedTemplate", r"file:///C:\Normal.dotm"), ("font", "a.odttf")]
    answer = read(office("", relationships, members | {"a.odttf": b"\0"}))
    assert (urls(answer), answer["complete"]) == ({LINK, OTHER}, True)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (office("", [("vbaProject", "v.bin")], {"v.bin": b"\0"}), "word/v.bin.*macro"),
        (office("", [("oleObject", "o.xml")], {"o.xml": b"\0"}), "word/o.xml"),
        (office("", [("attachedTemplate", "https://example.org/t.dotm")]), "t.dotm"),
        (office(field("DDEAUTO Excel Sheet1")), "macro"),
        (office("<w:p>"), "document.xml.*damaged"),
    ],
    ids=["macro", "object", "template", "dde", "damaged"],
)
def test_office_file_names_what_we_did_not_read(read, data, reason):
    assert re.search(reason, unread(read(data, "a.docx")))


def workbook(*cells, footer=""):
    book = openpyxl.Workbook()
    book.active.append(cells)
    book.active.oddFooter.center.text = footer
    book.save(file := BytesIO())
    return file.getvalue()


def test_workbook_gives_its_text_formulas_and_footer(read):
    formulas = '=HYPERLINK("https://exa" & "mple.org/a","Pay")', '=HYPERLINK("#B"&ROW())'
    answer = read(workbook(1.5, OTHER, *formulas, footer="https://c.org/"))
    assert (urls(answer), answer["complete"]) == ({LINK, OTHER, "https://c.org/"}, True)


def test_link_that_a_formula_computes_is_no_all_clear(read):
    assert "formula" in unread(read(workbook("org", '=HYPERLINK("https://example."&A1)')))
