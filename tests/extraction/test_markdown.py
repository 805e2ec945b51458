import pytest

from mmd.extraction.markdown import to_markdown
from mmd.extraction.resource import Resource


def converted(markup):
    resource = Resource(f"<body><div id=it>{markup}</div>", "https://example.org/guide/start")
    before = resource.html.html
    text = to_markdown(resource.html.select_one("#it"), resource)
    assert resource.html.html == before
    return text


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<h2>Tides<a href="#tides">¶</a></h2><ul><li>Ebb<li>Flood</ul>', "## Tides\n\n- Ebb\n- Flood"),
        ('<a href="../map">Map</a> <img src="a.png" alt="Bay">', "[Map](https://example.org/map) ![Bay](https://example.org/guide/a.png)"),
        ('<a href="/a"><h3>Ebb</h3><p>Low water</p></a>', "### [Ebb](https://example.org/a)\n\nLow water"),
        ('<div class="highlight-python"><div><pre><b>x</b> = 1\n  y</pre></div></div>', "```python\nx = 1\n  y\n```"),
        ("<table><tr><th>Port<th>Height<tr><td><p>A|B</p><td>4</table>", "| Port | Height |\n| --- | --- |\n| A\\|B | 4 |"),
        ("<table onclick=a()><tr><th colspan=2>Port<tr><td rowspan=2>A<td><ul><li>1<li>2</ul><tr><td>3</table>", "| Port |  |\n| --- | --- |\n| A | 1; 2 |\n|  | 3 |"),
        ("<table><tr><th>Port<tr><td>A<td>4</table>", "| Port |  |\n| --- | --- |\n| A | 4 |"),
        (f"<table><tr><td>A<tr>{'<td>4' * 40}</table>", "\n\n".join("A" + "4" * 40)),
        ("<table><tr><td><h2>Tides</h2><td><pre>a\nb</pre></table>", "## Tides\n\n```\na\nb\n```"),
        ("Ebb<br>Flood<br> <br><br>Slack<br><b>water</b><br>again", "Ebb  \nFlood\n\nSlack  \n**water**  \nagain"),
        ("<p><b>Über</b>&nbsp;den <i><span>“Fluss”</span></i>.", "**Über** den *“Fluss”*."),
        ("<p>an<b>“odd”</b>one", "an<strong>“odd”</strong>one"),
        ("<ul><li><a href=/a><img src='data:,'></a><li>Ebb<a href=/b> </a>tide</ul>", "- Ebb tide"),
        ("<p>Seen<script>a()</script><noscript>b</noscript><span hidden>c</span></p>", "Seen"),
    ],
)  # fmt: skip
def test_structure_is_kept(markup, expected):
    assert converted(markup) == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p># &lt;b&gt; *a* [b](c)</p>", r"\# \<b> \*a\* \[b\](c)"),
        ('<a href=" java\nscript:a()">Go</a><img src="data:image/png,a">', "Go"),
        (
            "<pre>a &lt;em<i>></i>é&lt;/em> b</pre><p>> c<p><tt>&lt;b></tt>",
            "```\na <em>é</em> b\n```\n\n\\> c\n\n\\<b>",
        ),
        ("<p><code>a&nbsp;b</code><pre><b>'&nbsp;'</b></pre>", "`a\xa0b`\n\n```\n'\xa0'\n```"),
        ("<pre>```\n# a</pre>", "````\n```\n# a\n````"),
    ],
)
def test_page_text_stays_text(markup, expected):
    assert converted(markup) == expected
