"""Times extraction from large pages against parsel and feedparser, and loading many wrappers.

python benchmarks/extraction.py [ROWS]
"""

import sys
import time

import feedparser
import parsel

import mmd

ROW = (
    '<tr class="r"><td class="n"><a href="/p/{0}">Name {0}</a></td><td class="p">${0}.50</td>'
    '<td><span class="q">{0}</span></td></tr>'
)
ITEM = (
    "<item><title>Entry {0}</title><link>http://a.test/{0}</link><guid>g{0}</guid>"
    "<description>&lt;p&gt;About &lt;b&gt;{0}&lt;/b&gt;&lt;/p&gt;</description>"
    "<pubDate>Tue, 26 Oct 2010 14:00:00 GMT</pubDate></item>"
)
# For each language: the rows, then the rules that both tools are given.
RULES = {
    "css": ("tr.r", ["td.n a::text", "a::attr(href)", ".p::text", "span.q::text"]),
    "xpath": ("//tr", ["./td[1]/a/text()", ".//a/@href", "./td[2]/text()", ".//span/text()"]),
}
WRAPPER = {
    "yaml": "- name: w{0}\n  extends: product\n  selector: s{0}.test\n  fields:\n"
    "    title: h1.t{0}\n    rows: {{each: '//tr[{0}]', fields: {{cell: td}}}}\n",
    "xml": '<meta_metadata name="w{0}" extends="product"><selector domain="s{0}.test"/>'
    '<scalar name="title" css="h1.t{0}"/><collection name="rows" xpath="//tr[{0}]">'
    '<scalar name="cell" css="td"/></collection></meta_metadata>\n',
}


def timed(work, *arguments, **options):
    start = time.process_time()
    result = work(*arguments, **options)
    return time.process_time() - start, result


def repeated(text, count):
    return "".join(map(text.format, range(count)))


def report(job, ours, peer, theirs):
    print(f"{job}: {ours:.2f} s; {peer} {theirs:.2f} s, {theirs / ours:.1f} times as long")


def table(count, language):
    page = f"<table>{repeated(ROW, count)}</table>"
    rows, rules = RULES[language]
    fields = ", ".join(f"f{n}: '{rule}'" for n, rule in enumerate(rules))
    wrapper = f"name: w\nfields: {{rows: {{each: '{rows}', fields: {{{fields}}}}}}}"
    repository = mmd.Repository({"w.yaml": wrapper.encode()})

    def with_parsel():
        query = getattr(parsel.Selector, language)
        found = query(parsel.Selector(page), rows)
        return [{f"f{n}": query(row, rule).get() for n, rule in enumerate(rules)} for row in found]

    ours, record = timed(repository.extract, page, wrapper="w")
    theirs, expected = timed(with_parsel)
    assert record.to_dict()["rows"] == expected
    report(f"{count:,} rows by {language}, {len(page) / 1e6:.0f} MB", ours, "parsel", theirs)


def feed(count):
    page = f'<rss version="2.0"><channel>{repeated(ITEM, count)}</channel></rss>'.encode()
    ours, record = timed(mmd.Repository.load().extract, page, "http://a.test/feed")
    theirs, expected = timed(feedparser.parse, page)
    assert [(e.title, e.location) for e in record.entries] == [
        (e.title, e.link) for e in expected.entries
    ]
    report(f"a feed of {count:,} entries", ours, "feedparser", theirs)


def wrappers(count, syntax):
    text = repeated(WRAPPER[syntax], count)
    if syntax == "xml":
        text = f"<meta_metadata_repository>{text}</meta_metadata_repository>"
    seconds, _ = timed(mmd.Repository, {f"many.{syntax}": text.encode()})
    print(f"load {count:,} wrappers in {syntax}: {seconds:.2f} s")


def main():
    rows = int(sys.argv[1]) if sys.argv[1:] else 100_000
    for language in RULES:
        table(rows, language)
    feed(rows // 10)
    for syntax in WRAPPER:
        wrappers(rows // 200, syntax)
        wrappers(rows // 20, syntax)


if __name__ == "__main__":
    main()
