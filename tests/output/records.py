from datetime import date


def book(**fields):
    return {"_wrapper": "book", "_type": "book", **fields}


def film(**fields):
    return {"_wrapper": "film", "_type": "film", **fields}


SPARSE = book(title="Sparse")
FULL = book(
    title='a,"b"\nc é\u2028',
    order=-5,
    price=12.5,
    in_print=True,
    published=date(2008, 5, 20),
    tags=["x", "y"],
    extra={"a": [1, None]},
    maker={"name": "Press", "city": "Tyler"},
    remarks=[{"text": "Good", "stars": 4, "replies": [{"text": "Yes"}]}, {"text": "Long"}],
    _from="http://a.test/",
    _warnings=["odd"],
    _input={"a.b": "1"},
)
FILM = film(title="Moving", minutes=90)
