"""A small listing page."""

from mmd.extraction.resource import Resource

URL = "http://lamps.test/range/desk"
LAMPS = [("Heron", 41.5), ("Crane", 18.25), ("Égret", 63.75), ("Stork", 27.5)]
CARDS = "".join(
    f"""<article class="lamp"><h2><a href="/lamp/{number}">{name}</a></h2>
    <p>Price: <span class="price">{price}</span></p><button>Add to basket</button></article>"""
    for number, (name, price) in enumerate(LAMPS)
)
HTML = f"""<!doctype html><meta charset="utf-8"><title>Shop</title>
<nav><a href="/">Home</a> <a href="/help">Help</a></nav>
<h1>Desk lamps</h1><p class="about">Made in Ghent since 1931.</p><main>{CARDS}</main>"""
WRAPPER = """\
name: lamps
selector: lamps.test
fields:
  heading: h1
  lamps:
    each: .lamp
    fields:
      link: a::attr(href)
      price: {css: p, regex: '[\\d.]+'}
  absent: .nothing
"""


def page():
    return Resource(HTML.encode(), URL)
