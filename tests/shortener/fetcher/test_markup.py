from shortener.fetcher.markup import elements_of


def test_references_to_control_characters_are_kept_as_browsers_keep_them():
    (base,) = elements_of("<base href='/a&#1;b&#x00B;c&#xFFFF;&#0;&#x80;'>")
    assert base.attributes["href"] == "/a\x01b\x0bc\uffff\ufffd€"
