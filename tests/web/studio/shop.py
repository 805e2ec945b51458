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


FRAME = (
    "<!doctype html><title>{title} | Lamps</title>{head}<header><nav><a href=/>Home</a> "
    "<a href=/help>Help</a></nav></header><main>{body}</main><footer>Lamps Ltd</footer>"
)
BIRDS = "Heron Crane Egret Stork Ibis Tern Plover Curlew Avocet Snipe Rail Coot".split()
MAKERS = "Adler Brandt Claes Dumont Evers Faber Goossens Hendrix Impens Jansen Kok Maes".split()


def framed(body, title="Lamp", head=""):
    return FRAME.format(title=title, body=body, head=head)


def site(head="", picture="/p/{}.svg".format):
    """Return the routes of three pages of lamps, each of which has a page."""
    routes, cards = {}, []
    for number, (bird, maker) in enumerate(zip(BIRDS, MAKERS, strict=True), 1):
        image = f'<img src="{picture(number)}" alt="">'
        cards.append(
            f'<li class=card>{image}<h3><a href="/lamp/{number}">{bird} lamp</a></h3>'
            f"<b class=price>£{number}.50</b>"
        )
        facts = f"<dt>Maker<dd>{maker} & Co<dt>Height<dd>{30 + number}"
        body = f"<article><h1>{bird} lamp</h1><dl>{facts}</dl></article>"
        routes[f"/lamp/{number}"] = framed(body, f"{bird} lamp", head)
    for number, path in enumerate(["/lamps", "/lamps?page=2", "/lamps?page=3"]):
        pager = f'<p class=pager><a href="/lamps?page={number + 2}">Next</a></p>' * (number < 2)
        items = "".join(cards[4 * number :][:4])
        routes[path] = framed(f"<h1>All lamps</h1><ul>{items}</ul>{pager}", "All", head)
    return routes
