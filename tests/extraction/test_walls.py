"""A sign-in page, a consent form, a bot check or an error page is a failure, not a record."""

import pytest

import mmd
from mmd.extraction import walls
from mmd.extraction.resource import Resource
from tests.servers import Answer, redirect

SITE = "https://harbour.test"
ASKED = "/reports/ferry-17"
STORY = (
    "<p>The night ferry ran again on Monday, after a winter spent having its engine rebuilt.</p>"
    "<p>Its crew of six expects three hundred passengers a night, most of them lorry drivers.</p>"
    "<p>A second boat joins in June, when the timetable grows from two crossings to five.</p>"
    "<p>Fares stay as they were, and bicycles still travel free on the open deck at the stern.</p>"
)
MENU = "<nav>" + "".join(f"<a href=/topics/{n}>Topic number {n}</a>" for n in range(90)) + "</nav>"
CAPTCHA = "<div class=g-recaptcha data-sitekey=k></div>"
REPORT = """
name: report
extends: document
selector: harbour.test/reports/*
fields:
  title: h1
  heading: .heading
  body: p
  tonnage: {css: .tonnage, type: Integer, required: %s}
"""


def page(title, body="", head=""):
    return f"<!doctype html><title>{title}</title>{head}<h1 class=heading>{title}</h1>{body}"


def login(button="Go"):
    fields = "<input name=user><input type=password name=secret>"
    return f"<form method=post action=/check>{fields}<button>{button}</button></form>"


def choices(*labels):
    return (
        "<form method=post>" + "".join(f"<button>{label}</button>" for label in labels) + "</form>"
    )


def read(body, to=None, asked=ASKED, repository=None, headers=None, **options):
    """Return the cause of the failure, or "page"."""
    asked, to = (url if not url or "//" in url else SITE + url for url in (asked, to))
    resource = Resource(body.encode(), to or asked, "text/html; charset=utf-8")
    resource.asked_url, resource.headers = asked if to else "", headers or {}
    try:
        (repository or mmd.Repository()).read(resource, **options)
    except mmd.PageError as error:
        assert asked in str(error) or error.cause in ("missing required field", "needs JavaScript")
        return error.cause
    return "page"


@pytest.mark.parametrize(
    ("body", "to"),
    [
        (page("Sign in", login()), "/login"),
        (page("Harbour", MENU + STORY + login()), "/gate?next=%2Freports%2Fferry-17"),
        (page("Harbour", STORY + login()), "/gate?ReturnUrl=L3JlcG9ydHMvZmVycnktMTc="),
        (page("Mewngofnodi", f"<p>Rhaid mewngofnodi.</p>{login()}"), "/mewn"),
        (page("Ingia", MENU + STORY + login("Ingia")), None),
        (page("ログイン", f"<p>続けるにはログインしてください。</p>{login()}"), None),
        (page("Harbour", login()), None),
        (page("Sign in to go on", "<p>Only <a href=/login>members</a> see this."), None),
        (page("Your session has expired", "<p><a href=/users/sign_in>Start again</a>"), None),
        (f"<title>Harbour</title><div class=modal>{login()}</div>", None),
        (page("Вход", "<form><input type=email name=mail></form>"), "https://id.test/vhod"),
        (page("Tunnus", "<form><input name=t></form>"), "/t?continue=/reports/ferry-17"),
        ("<div id=app></div><script src=/app.js></script>", "/#/signin?redirect=/reports/ferry-17"),
        (page("Harbour", STORY * 9), "/?next=/reports/ferry-17"),
    ],
)
def test_a_sign_in_page(body, to):
    assert read(body, to) == "login required"


@pytest.mark.parametrize(
    "asked", ["/blog-interview/3", "/registry/5", "/news/why-we-join-the-port"]
)
def test_a_word_in_a_slug_does_not_ask_for_a_sign_in_page(asked):
    assert read(page("Sign in", login()), "/login", asked) == "login required"


@pytest.mark.parametrize(
    ("body", "to"),
    [
        (page("Bevor Sie fortfahren", "<p>Wir nutzen Cookies.</p>" + choices("Ja")), "/hinweis"),
        (page("Kabla ya kuendelea", "<p>Chagua moja.</p>" + choices("Ndiyo", "La")), "/ruhusa"),
        (page("Avant", STORY * 3 + choices("Oui")), "/choix?continue=/reports/ferry-17"),
        (page("Privacy", STORY * 9 + "<button>OK</button>"), "https://consent.other.test/m"),
        (page("Evästeet", "<p>Käytämme evästeitä.</p>" + choices("Hyväksy", "Hylkää")), None),
    ],
)
def test_a_consent_page(body, to):
    assert read(body, to) == "consent wall"


@pytest.mark.parametrize(
    ("mark", "maker"),
    [
        ("<script>window._cf_chl_opt = {}</script>", "Cloudflare"),
        ("<script src=https://ct.captcha-delivery.com/c.js></script>", "DataDome"),
        ("<div id=px-captcha></div>", "PerimeterX"),
        ("<div id=sec-if-cpt-container></div>", "Akamai"),
        ("<iframe src=/_Incapsula_Resource?x=1></iframe>", "Imperva"),
        ("<script>window.gokuProps = {}</script>", "AWS WAF"),
        ("<script id=anubis_challenge type=application/json>{}</script>", "Anubis"),
    ],
)
def test_a_challenge_is_named_by_its_marks(mark, maker):
    body = page("Subiri kidogo", mark)
    with pytest.raises(mmd.PageError, match=f"{ASKED} gives a bot check by {maker}") as caught:
        mmd.Repository().extract(body, SITE + ASKED)
    assert caught.value.cause == "blocked"
    assert maker in walls.behind_status(body.encode(), {"content-type": "text/html"})
    assert read(page("Ferry", STORY * 5 + mark)) == "page"


@pytest.mark.parametrize(
    "body",
    [
        page("Doğrulama", f"{MENU}<p>Lütfen kutuyu işaretleyin.</p><form>{CAPTCHA}</form>"),
        page("Shop", "<form><img src=/captcha/4.jpg><input name=letters></form>"),
        page("Access Denied", "<p>You may not have this page. Reference 18.4f</p>"),
        page("403 Forbidden"),
    ],
)
def test_a_bot_check_of_no_known_maker(body):
    assert read(body) == "blocked"


def test_a_challenge_may_be_only_a_header():
    assert read("", headers={"x-amzn-waf-action": "challenge"}) == "blocked"


@pytest.mark.parametrize(
    ("body", "to"),
    [
        (page("Page not found | Harbour", MENU), None),
        (page("We’ll be back soon!", "<p>We are moving to a larger server.</p>"), None),
        (page("Harbour", "<p>This site is temporarily unavailable.</p>" + MENU), None),
        (page("404 – Ukurasa haupatikani"), None),
        (page("Ошибка 404"), None),
        (page("お探しのページは見つかりませんでした"), None),
        (page("Página no encontrada", STORY), None),
        ("<title>Harbour</title><h2>Sorry, this page doesn’t exist.</h2>", None),
        ("<title>Harbour</title><body class='home error404'><p>Hakuna kitu.", None),
        (page("503 Service Unavailable"), None),
        (page("Down for maintenance", "<p>Back at noon."), None),
        (page("This website is temporarily closed for maintenance"), None),
        (page("Harbour", MENU + "<h2>Oops! That page can’t be found.</h2><p>Try a search."), None),
        (page("Harbour", "<p>Sorry, we could not find the page you were looking for.</p>"), None),
        (page("Harbour", "<p>Hakuna kitu.</p>"), "/404.html"),
        (page("Harbour", STORY * 9), "/"),
        (page("Harbour", STORY * 9), "/en/index.html"),
    ],
)
def test_an_error_with_status_200(body, to):
    assert read(body, to) == "not found"


def test_short_news_of_a_place_that_is_closed_is_no_notice():
    body = page("City pool closed for maintenance", "<p>Lessons move to the school until Friday.")
    assert read(body) == "page"


@pytest.mark.parametrize(
    "body",
    [
        page("Ferry", STORY + login("Sign in")),
        page("Ferry", f"<p>It runs.</p><aside>{login()}</aside>"),
        page("Ferry", f"<p>It runs.</p><div class=login-modal>{login()}</div>"),
        page("Ferry", "<img src=1.jpg><img src=2.jpg><img src=3.jpg>" + login()),
        page("Ferry", MENU.replace("nav", "div") + login()),
        f"<title>Ferry</title><noscript>{STORY}</noscript>{login()}",
        page("Why captchas fail", f"{STORY}<p>Verify you are human. <code>_cf_chl_opt</code></p>"),
        page("Write to us", f"<form><input name=mail><textarea></textarea>{CAPTCHA}</form>"),
        page("Ferry", "<p>It runs.</p><script src=/cdn-cgi/challenge-platform/main.js></script>"),
        page("Ferry", STORY + "<p>We use cookies.</p>" + choices("Accept", "Reject")),
        page("Ferry", f"<p>It runs.<div role=dialog>We use cookies.{choices('Yes', 'No')}</div>"),
        page("Oat cookies", "<p class=price>£2</p>" + choices("Buy", "Save")),
        page("Peugeot 404", "<p>A saloon.</p>"),
        page("Ferry", "<p>It runs.</p><p><a href=/login>Log in</a> to comment.</p>"),
        page("Ferry", f"<h2>Page not found</h2>{STORY}"),
        page("Back soon", STORY * 2),
        page("Be Right Back", "<p class=price>$9</p>"),
        page("Sorry"),
        page("Ferry", "<p>It runs.</p><p hidden>Page not found</p><p>Last seen: not found</p>"),
        page("How to mend a 404 Not Found", STORY),
        page("404 Not Found", STORY * 5),
        page("Access denied", "<p>Since noon.", "<meta name=date content=2024-03-05>"),
    ],
)
@pytest.mark.parametrize(
    ("asked", "to"), [(ASKED, None), ("https://short.test/x7", ASKED), ("/reports/17", ASKED)]
)
def test_a_page_is_a_page(body, asked, to):
    assert read(body, to, asked) == "page"


@pytest.mark.parametrize(
    ("asked", "to"),
    [
        ("http://harbour.test/a/b", "https://www.harbour.test/a/b/"),
        ("/a/b", "/de/a/b"),
        ("/a/b", "/c/d?from=/a/b"),
        ("/find?q=ferry", "/reports/1"),
        ("/index.html", "/"),
        ("/", "/en/home"),
        ("/news/page/1", "/"),
        ("/a/b", "/index.php?title=B"),
        ("/a/b", "/#/a/b"),
        ("https://doi.test/10.5555/1", "/"),
        ("https://short.test/x7", "/recipes/cookies"),
    ],
)
def test_an_ordinary_redirect(asked, to):
    assert read(page("Ferry", "<p>It runs.</p><button>Share</button>"), to, asked) == "page"


@pytest.mark.parametrize(
    ("asked", "to"),
    [
        ("/login", None),
        ("/wp-login.php", None),
        ("/index.php?action=login", None),
        ("/users/sign_in", "https://id.test/sso?return=/users/sign_in"),
        ("/sessions/new", None),
        ("/ingia", None),
        ("/", None),
        ("", None),
    ],
)
def test_a_sign_in_page_that_was_asked_for(asked, to):
    assert read(page("Ingia", login("Ingia")), to, asked) == "page"


def test_an_error_page_that_was_asked_for():
    assert read(page("404 Not Found"), asked="/status/404") == "page"
    assert read(page("Access denied"), asked="/help/access-denied") == "page"


@pytest.mark.parametrize("required", ["true", "false"])
def test_a_wrappers_real_fields_prove_a_page_and_others_do_not(required):
    mine = mmd.Repository({"report.yaml": REPORT % required})
    wall = page("Sign in", f"<p>Members only.</p>{login()}")
    assert read(wall, repository=mine) == "login required"
    assert read(f"{wall}<b class=tonnage>900</b>", repository=mine) == "page"


def test_a_redirect_away_from_the_wrapper():
    mine = mmd.Repository({"report.yaml": REPORT % "true"})
    assert read(page("Reports", STORY * 9), "/reports", repository=mine) == "not found"
    assert read(page("Umri", choices("Ndiyo")), "/umri", repository=mine) == "consent wall"
    assert read(page("Umri", choices("Ndiyo")), "/umri") == "page"
    assert read(page("Ferry", "<b class=tonnage>9</b>"), "/reports", repository=mine) == "page"
    assert read(page("Ferry", STORY + login()), "/stories/ferry", repository=mine) == "page"


def test_a_wall_outranks_the_wrong_content_type():
    api = "https://api.crossref.org/works/10.5555/1"
    assert read(page("Wait", "<div id=px-captcha></div>"), asked=api) == "blocked"
    assert read(page("Sign in", login()), asked=api) == "login required"


def test_what_stands_behind_a_status():
    assert "does not try to pass" in walls.behind_status(b"", {"cf-mitigated": "challenge"})
    assert walls.behind_status(page("Harbour", login()).encode(), {}) == "a sign-in page"
    assert walls.behind_status(page("Down for repairs", STORY).encode(), {}) is None
    assert walls.behind_status(b'{"error": "no"}', {"content-type": "application/json"}) is None


def test_extract_and_crawl_agree(serve):
    site = serve(
        {
            "/a/1": redirect("/login?next=/a/1&token=s3cret"),
            "/a/2": page("Ferry", STORY),
            "*": Answer(page("Sign in", login()), headers={"Content-Type": "text/html"}),
        }
    )
    with pytest.raises(mmd.PageError) as caught:
        mmd.extract(site.url("/a/1"))
    message = f"{site.url('/a/1')} redirects to {site.url('/login')}, a sign-in page"
    assert (caught.value.cause, str(caught.value)) == ("login required", message)
    failures = []
    records = mmd.crawl([site.url("/a/1"), site.url("/a/2")], on_failure=failures.append, delay=0)
    assert [record.title for record in records] == ["Ferry"]
    assert [(failure.url, failure.cause) for failure in failures] == [
        (site.url("/a/1"), "login required")
    ]


def test_a_page_that_only_says_that_it_suspects_a_robot():
    assert read(page("Harbour", "<p>We have detected unusual traffic from you.")) == "blocked"


def test_a_page_that_only_a_script_would_leave():
    body = "<title>Wait</title><script>location.replace('/login')</script><p>Redirecting…"
    assert read(body) == "needs JavaScript"
