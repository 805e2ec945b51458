import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

ONE = {"name": "A. Example"}
CASES = [
    (
        {"@type": "Product", "offers": [{"price": "2.750", "priceCurrency": "KWD"}, {"price": 3}]},
        {"_type": "product", "price": 2.75, "currency": "KWD"},
    ),
    (
        {"@type": "ProductGroup", "hasVariant": {"offers": {"lowPrice": 4}}},
        {"_type": "product", "price": 4},
    ),
    (
        {"@type": ["Product", "Book"], "isbn": "9780000000002", "numberOfPages": "212"},
        {"_type": "book", "isbn": "9780000000002", "page_count": 212},
    ),
    (
        {"@type": "Movie", "director": ONE, "actor": [ONE], "duration": "PT1H30M"},
        {"_type": "movie", "directors": [ONE], "cast": [ONE], "duration": 5400},
    ),
    (
        {"@type": "MusicEvent", "startDate": "2024-05-01", "location": "The hall"},
        {"_type": "event", "start_date": "2024-05-01", "place": {"name": "The hall"}},
    ),
    (
        {
            "@type": "VideoObject",
            "interactionStatistic": {"interactionType": "WatchAction", "userInteractionCount": 7},
        },
        {"_type": "video", "views": 7},
    ),
    (
        {"@type": "Person", "jobTitle": "Pilot", "birthDate": "1950", "datePublished": "today"},
        {"_type": "person", "name": "Tides", "job_titles": ["Pilot"], "birth_date": "1950"},
    ),
    (
        {"@type": "ImageObject", "contentUrl": "/t.jpg", "width": {"value": 80}},
        {"_type": "image", "image": "https://gazette.test/t.jpg", "width": 80},
    ),
    (
        {"@type": "SoftwareApplication", "softwareVersion": "1.10"},
        {"_type": "software", "version": "1.10"},
    ),
    (
        {"@type": "Question", "text": "Why?", "acceptedAnswer": {"text": "Moon", "upvoteCount": 0}},
        {"text": "Why?\n\nMoon", "answers": [{"text": "Moon", "score": 0, "accepted": True}]},
    ),
    (
        {"@type": "ScholarlyArticle", "sameAs": "https://doi.org/10.5555/t.1"},
        {"_type": "scholarly_article", "doi": "10.5555/t.1"},
    ),
]


@pytest.mark.parametrize(("item", "expected"), CASES)
def test_embedded_data_refines_the_type(read, item, expected):
    record = read("<title>Tides</title>", item | {"name": "Tides"})
    assert {name: record.get(name) for name in expected} == expected
    assert "_warnings" not in record


def test_open_graph_alone_refines_the_type(read):
    record = read("""<meta property=og:type content=product>
        <meta property=product:price:amount content=9.5>""")
    assert (record["_type"], record["price"]) == ("product", 9.5)


def test_what_a_page_only_mentions_is_not_its_type(read, story):
    others = [{"@type": name, "name": "Kettle"} for name in ("Product", "VideoObject", "Person")]
    article = {"@type": "NewsArticle", "headline": "Kettle review"}
    assert read(f"<h1>Kettle review</h1>{story}", *others, article)["_type"] == "article"


def test_a_list_of_products_is_no_product(read):
    products = [{"@type": "Product", "name": name, "offers": {"price": 1}} for name in "XY"]
    assert read("<title>Kettles</title>", *products)["_type"] == "web_page"


@pytest.mark.parametrize(
    ("instructions", "steps"),
    [
        ("1. Boil.\n2. Pour.", ["Boil.", "Pour."]),
        ("<ol><li>Boil.</li><li>Pour.</li></ol>", ["Boil.", "Pour."]),
        ([{"name": "Step 1", "text": "Boil."}, {"name": "Po…", "text": "Pour"}], ["Boil.", "Pour"]),
        ([{"name": "Tea", "itemListElement": [{"text": "Boil."}]}], ["Tea", "Boil."]),
    ],
)
def test_steps_in_every_shape(read, instructions, steps):
    recipe = {"@type": "Recipe", "recipeInstructions": instructions}
    assert read("<h1>Tea</h1>", recipe)["instructions"] == steps


SHOWN = """<h1>Tea</h1><h2>Ingredients</h2><ul><li>{}<li>{}</ul>
    <h2>Method</h2><ol><li><p>Boil.<p>Wait.<li>Pour.</ol><h2>Notes</h2><ul><li>Hot.</ul>"""


def test_a_recipe_with_no_embedded_data_is_read_from_its_lists(read):
    record = read(SHOWN.format("2 cups water", "1 tsp tea"))
    assert (record["_type"], record["title"]) == ("recipe", "Tea")
    assert record["ingredients"] == ["2 cups water", "1 tsp tea"]
    assert record["instructions"] == ["Boil. Wait.", "Pour."]


def test_other_lists_of_ingredients_are_no_recipe(read):
    assert read(SHOWN.format("Vitamin B12", "PEG-40"))["_type"] == "web_page"


PROPERTIES = (
    "@id @type @value @graph name author image offers price review mainEntity isPartOf location "
    "recipeInstructions recipeIngredient itemListElement articleBody keywords duration comment "
    "aggregateRating ratingValue datePublished url text identifier value nutrition"
).split()
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("a1 <&/#", max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(PROPERTIES), inner, max_size=4)
    ),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from(PROPERTIES[4:]), ANYTHING, min_size=6))
def test_properties_of_any_shape_give_a_record(builtins, properties):
    for item in [case[0] for case in CASES] + [{"@type": "Recipe"}, {"@type": "Article"}]:
        block = json.dumps(item | properties | {"name": "Tides"})
        page = f'<title>Tides</title><script type="application/ld+json">{block}</script>'
        assert builtins.extract(page, url="https://gazette.test/t").title == "Tides"


def test_lists_written_as_one_text(read):
    recipe = {
        "@type": "Recipe",
        "recipeIngredient": ["For the pot:\n2 cups water\n1 tsp tea"],
        "recipeInstructions": "Step 1: Heat\nBoil.\nStep 2\nPour.",
    }
    record = read("<h1>Tea</h1>", recipe)
    assert record["ingredients"] == ["2 cups water", "1 tsp tea"]
    assert record["instructions"] == ["Boil.", "Pour."]


def test_a_recipe_in_a_blog_post_with_no_lists(read):
    record = read("""<article class="hentry auto-share"><p>Ingredients:<p>• 2 cups water<br>
        • 1 tsp tea<p><b>Method</b><br>1. Boil.<br>2. Pour.</article>""")
    assert record["ingredients"] == ["2 cups water", "1 tsp tea"]
    assert record["instructions"] == ["Boil.", "Pour."]


def test_the_caption_of_a_steps_picture_is_no_part_of_the_step(read):
    record = read("""<h2>Ingredients</h2><ul><li>2 cups water<li>1 tsp tea</ul><h2>Method</h2>
        <ol><li><p>Boil.</p><figure><figcaption>Photo: Bo Sample</figcaption></figure><li>Pour.""")
    assert record["instructions"] == ["Boil.", "Pour."]
