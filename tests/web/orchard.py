"""A small crawl's output, for the view's tests."""

import json
from pathlib import Path

WRAPPER = """
name: fruit
extends: document
selector: {url_regex: 'http://127.*'}
fields:
  title: h1
  colour: {css: b, is_facet: true}
  origins: {each: li, is_facet: true}
  price: {css: data, type: Float, label: price (€)}
  secret: {css: i, hide: true}
  image: {css: img, type: URL}
  sellers: {each: tr, fields: {name: th, since: {css: td, type: Integer}}}
  notice: {css: aside, ignore_in_term_vector: true}
"""
FRUIT = [
    ("Cherry", "red", ["Chile"], 9.5),
    ("Lemon", "yellow", ["Italy", "Chile"], 2.0),
    ("Lime", "green", ["Peru"], 3.0),
    ("Pêche", "red", ["Italy"], 10.0),
    ("Banana", "yellow", ["Peru"], None),
    ("Plum", "red", ["Italy"], 4.0),
]
SENTENCE = "It is picked by hand late in the summer, and it keeps for a week in a cool dark cellar."


def fruit(title, colour, origins, price):
    values = {"_wrapper": "fruit", "_type": "fruit", "title": title, "colour": colour}
    values |= {"location": f"http://shop.test/{title}", "origins": origins, "price": price}
    return values | {"secret": "classified", "description": SENTENCE}


def write_lines(name, lines):
    Path(name).write_text("".join(f"{json.dumps(each)}\n" for each in lines))


def troubled_crawl():
    """Write its failures and changes beside out.jsonl, and return its records."""
    cherry, lemon, lime, peach, banana, plum = records = [fruit(*each) for each in FRUIT]
    cherry |= {"description": f"{SENTENCE * 8} You’ll want “sour cream” with it, or a lime."}
    cherry |= {"price": 1234567.89, "notice": "Wholesale crates only", "colour": "=1+1"}
    lemon |= {"description": "A sharp citrus, with zest.", "price": "n/a", "organic": True}
    lime |= {"description": "Citrus zest for drinks.", "notice": "Wholesale crates only"}
    peach |= {"facts": [{"name": "Stone", "value": "free"}, {"name": "Skin", "value": "soft"}]}
    shop = "The Old Orchard Cooperative of the Upper Valley and its Neighbouring Farms"
    plum["sellers"] = [{"name": shop, "since": 1987}, {"name": f"{shop} Two"}]
    for record, text in ((banana, "call us"), (plum, "it's 2 for 3")):
        record["_warnings"] = [f"price: cannot read '{text}' as Float: no number"]
    causes = {"fig": "HTTP 404", "date": "HTTP 404", "kiwi": "timeout"}
    failures = [
        {"url": f"http://shop.test/{name}", "cause": cause, "message": f"{name} gave {cause}"}
        for name, cause in causes.items()
    ]
    write_lines("out.failures.jsonl", failures)
    cheaper = {"change": "changed", "fields": {"price": {"old": 5, "new": 3}}}
    changes = [
        cheaper | {"url": peach["location"], "at": "2027-01-01T06:00:00Z"},
        cheaper | {"url": lime["location"], "at": "2027-01-02T06:00:00Z"},
        {"change": "removed", "url": "http://shop.test/fig", "at": "2027-01-02T06:00:00Z"},
    ]
    write_lines("out.changes.jsonl", changes)
    return records
