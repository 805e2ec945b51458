"""Shops, media, forums and the weather, on real pages."""

import pytest

# For each page: a dotted path into its record, and the value there. A last step `#` counts a list.
PAGES = {
    "amazon/co-uk-book.html": {
        "_type": "book",
        "authors.0.name": "Mat Follas",
        "price": 4.45,
        "currency": "GBP",
        "isbn": "9781849757096",
        "published": "2016-04-07",
        "reviews.#": 5,
    },
    "amazon/com-duffle-bag.html": {
        "_type": "product",
        "brand": "Gothamite",
        "price": 87.11,
        "currency": "USD",
        "features.#": 6,
        "specifications.4": {"name": "Manufacturer", "value": "Gothamite"},
    },
    "amazon/com-kindle-book.html": {
        "_type": "book",
        "series": "A. Shaw",
        "page_count": 497,
        "rating": {"value": 4.4, "best": 5, "count": 21200},
        "reviews.0.title": "solid story and entertaining",
    },
    "flickr/album-desescribir.html": {"entries.#": 22, "entries.0.views": 4260},
    "flickr/api-person-info.xml": {"home": "Kyoto, Japan", "photo_count": 30129},
    "flickr/api-photo-info-coast-guard.xml": {
        "keywords.1": "Chief Bert",
        "license": "United States Government Work",
    },
    "flickr/api-photo-info-ksc.xml": {"authors.0.name": "SDASM Archives", "views": 2624},
    "flickr/api-public-photos.xml": {"total_results": 375, "search_results.#": 100},
    "flickr/api-search.xml": {
        "query": "thatch",
        "search_results.0.heading": "Sopley, Woolpack Inn",
    },
    "flickr/photo-los-angeles-view.html": {
        "camera": "Sony DSC-HX9V",
        "taken": "2011-07-27T16:29:38",
        "place.latitude": 34.118344,
        "keywords.#": 45,
    },
    "flickr/photostream-astrosamantha.html": {
        "entry_count": 3343,
        "entries.0.title": "Inside Cupola",
        "next_page": "https://www.flickr.com/photos/astrosamantha/page2/",
    },
    "flickr/photostream-desescribir.html": {
        "entries.24.title": "Günther Förg. Verfolgen Malerei / Fundación Luís Seoane"
    },
    "github/discourse.html": {"stars": 32032, "forks": 7053, "programming_languages.0": "Ruby"},
    "github/tokio.html": {"stars": 31559, "license": "MIT", "version": "tokio-1.51.0"},
    "goodreads/fahrenheit-451.html": {
        "publisher": "Simon & Schuster",
        "first_published": "1953-10-19",
        "reviews.#": 30,
        "reviews.0.rating": 2,
    },
    "goodreads/hyperion.html": {
        "authors.#": 1,
        "contributors.1.role": "Translator",
        "isbn": "9780553283686",
        "series": "Hyperion Cantos",
    },
    "hackernews/front.html": {
        "entries.#": 30,
        "entries.0.score": 284,
        "entries.29.comment_count": 1,
    },
    "hackernews/item-39232976.html": {"score": 930, "comments.#": 566, "comments.1.depth": 1},
    "imdb/name-federico-fellini.html": {
        "birth_date": "1920-01-20",
        "death_place": "Rome, Lazio, Italy",
        "credits.#": 182,
    },
    "imdb/name-keanu-reeves.html": {
        "known_for.0.title": "The Matrix",
        "credits.0.character": "John Wick",
    },
    "imdb/name-kevin-costner-next-data.json": {
        "birth_place": "Lynwood, California, USA",
        "credits.0.title": "Yellowstone",
    },
    "imdb/title-doctor-who.html": {
        "kind": "TV Series",
        "year": 2005,
        "writers.0.name": "Sydney Newman",
        "cast.17.character": "Cyberman / Elder Ood / Ood",
    },
    "imdb/title-star-wars.html": {
        "directors.0.location": "https://www.imdb.com/name/nm0000184/",
        "cast.0.character": "Luke Skywalker",
        "genres": ["Action", "Adventure", "Fantasy", "Sci-Fi"],
        "duration": 7260,
        "metascore": 90,
        "rating.review_count": 2029,
    },
    "imdb/title-weapons.html": {"published": "2025-08-08", "rating.value": 7.6, "cast.#": 18},
    "reddit/homelab-new.xml": {"entries.#": 25, "entries.0.authors.0.name": "Remarkable_Housing61"},
    "reddit/post-investing.html": {"forum": "r/investing", "score": 1935, "keywords": ["News"]},
    "stackoverflow/question-3702675.html": {"views": 765491, "answers.#": 15},
    "stackoverflow/question-52742612.html": {
        "answers.0.comments.0.author.name": "Jean-François Fabre",
        "answers.1.accepted": False,
    },
    "stackoverflow/question-6367014.html": {
        "authors.0.name": "Derek",
        "keywords": ["python", "django", "email", "smtp"],
        "answers.0.score": 54,
        "comments.#": 5,
    },
    "toscrape/books-list.html": {
        "entries.#": 20,
        "entries.0.title": "A Light in the Attic",
        "entries.0.price": 51.77,
        "entries.0.stars": 3,
    },
    "toscrape/quotes-page-1.html": {"entries.#": 10, "entries.9.authors.0.name": "Steve Martin"},
    "weather/nws-gridpoint-forecast.json": {"temperatures.#": 154, "highs.1.duration": 46800},
    "weather/nws-observation-kfll.json": {"station": "KFLL", "temperature": 22.8},
    "youtube/watch-bohemian-rhapsody.html": {"views": 2001156445, "duration": 359},
    "youtube/watch-noisy-kittens.html": {"likes": 145775, "genres": ["Pets & Animals"]},
}

URLS = {
    "amazon_product": ["smile.amazon.com/gp/product/B000000001?th=1", "amazon.in/a/dp/B000000001/"],
    "amazon_book": ["www.amazon.com.br/gp/aw/d/014143951X/ref=a"],
    "flickr_photo": ["m.flickr.com/photos/1@N01/101/in/album-5/"],
    "flickr_photostream": ["flickr.com/photos/a/sets/5/page2", "flickr.com/photos/1@N01"],
    "flickr_api_photos": [
        "www.flickr.com/services/rest?api_key=k&method=flickr.groups.pools.getPhotos&format=rest"
    ],
    "github_repository": ["github.com/a/b.js?tab=readme-ov-file", "github.com/newrelic/a#readme"],
    "goodreads_book": ["www.goodreads.com/en/book/show/7-tides?from_search=true"],
    "hacker_news_listing": ["news.ycombinator.com", "news.ycombinator.com/front?day=2020-01-01"],
    "imdb_title": ["m.imdb.com/es-es/title/tt0000007?ref_=a"],
    "reddit_post": ["np.reddit.com/comments/abc", "reddit.com/r/a/comments/abc/b/c/?context=3"],
    "reddit_feed": ["www.reddit.com/r/a/comments/abc/b/.rss", "old.reddit.com/search.rss?q=a"],
    "stack_exchange_question": ["ru.stackoverflow.com/questions/1", "askubuntu.com/q/1/2#3"],
    "toscrape_books": ["books.toscrape.com/", "books.toscrape.com/catalogue/page-50.html"],
    "toscrape_quotes": ["quotes.toscrape.com", "quotes.toscrape.com/tag/love/page/2/"],
    "youtube_video": ["youtube.com/shorts/abcdefghijk", "youtu.be/abcdefghijk?t=1"],
    "web_page": [
        "www.amazon.com/s?k=kettle",
        "www.amazon.com/product-reviews/B000000001",
        "www.flickr.com/photos/tags/2020",
        "www.flickr.com/photos/a/albums",
        "www.flickr.com/photos/a/101/sizes/l/",
        "api.flickr.com/services/rest/?method=flickr.photos.search&format=json",
        "github.com/python",
        "github.com/topics/python",
        "github.com/a/b/issues/1",
        "gist.github.com/a/b",
        "www.goodreads.com/book/show/7/reviews",
        "news.ycombinator.com/user?id=a",
        "www.imdb.com/title/tt0000007/fullcredits",
        "www.reddit.com/r/tea/",
        "www.reddit.com/r/a/comments/abc/b.json",
        "stackoverflow.com/questions/tagged/python",
        "api.stackexchange.com/2.3/questions/1",
        "quotes.toscrape.com/login",
        "api.weather.gov/gridpoints/XYZ/10,20/stations",
        "www.youtube.com/playlist?list=abcdefghijk",
    ],
}


def value_at(value, path):
    for step in path.split("."):
        value = len(value) if step == "#" else value[int(step) if step.isdigit() else step]
    return value


@pytest.mark.parametrize("name", PAGES)
def test_a_real_page_gives_its_values(real_page, name):
    record = real_page(name)
    assert {path: value_at(record, path) for path in PAGES[name]} == PAGES[name]


def test_an_ebook_has_its_publishers_description(real_page):
    description = real_page("amazon/com-kindle-book.html")["description"]
    assert description.startswith("A powerful defense contractor")


@pytest.mark.parametrize(("name", "url"), [(name, url) for name in URLS for url in URLS[name]])
def test_a_wrapper_takes_only_the_pages_that_it_can_read(repo, name, url):
    assert repo.select(f"https://{url}").name == name
