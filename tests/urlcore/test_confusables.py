import pytest

from urlcore import look_key


@pytest.mark.parametrize(
    "names",
    [
        "paypal раураl PayPal paypaI paypa1 ｐａｙｐａｌ",
        "menü MENÜ menu\u0308",
        "straße STRASSE",
        "TEXT ТЕХТ",
        "modern rnodern",
        "οδός ΟΔΌΣ",
        "ısık ISIK",
        "ロ 口",
    ],
)
def test_names_that_differ_by_case_or_look_share_a_key(names):
    assert len(set(map(look_key, names.split()))) == 1


@pytest.mark.parametrize(
    "names", ["menu menü menú", "talk-2023 talk-2024 talk_2023", "hat nat vat", "мир мор"]
)
def test_names_that_read_differently_do_not(names):
    assert len(set(map(look_key, names.split()))) == len(names.split())


def test_stored_keys_do_not_change():
    keys = [look_key(name) for name in ("Mail-10", "Привет", "日本語")]
    assert keys == ["rnall-lo", "πpᴎbet", "⽇本語"]
