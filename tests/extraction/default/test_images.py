import pytest

import mmd


def locations(record):
    return [image["location"].rpartition("/")[2] for image in record.get("images", [])]


def test_a_picture_has_its_caption_context_link_and_size(read, story, prose):
    record = read(f"""<article>{story}<figure><a href=/big><img src=ferry.jpg alt=Boat width=640
        height=480px></a><figcaption>The ferry <i>at rest</i></figcaption></figure></article>""")
    assert record["images"] == [
        {
            "location": "https://gazette.test/2024/ferry.jpg",
            "caption": "The ferry at rest",
            "context": prose[-1],
            "link": "https://gazette.test/big",
            "width": 640,
            "height": 480,
        }
    ]
    assert record["image"] == "https://gazette.test/2024/ferry.jpg"


@pytest.mark.parametrize(
    "picture",
    [
        "<img src='data:image/gif;base64,R0lG' data-src=real.jpg>",
        "<img src=blank.gif srcset='w_1,h_1/small.jpg 320w,w_2,h_2/real.jpg 900w'>",
        "<picture><source data-srcset='small.jpg, real.jpg 2x'><img></picture>",
        "<img src=spacer.gif><noscript><img src=real.jpg></noscript>",
        "<img data-lazy-src=real.jpg><noscript><img src=twin.jpg></noscript>",
        "<amp-img src=real.jpg></amp-img>",
    ],
)
def test_lazy_pictures(read, story, picture):
    assert locations(read(f"<article>{story}{picture}</article>")) == ["real.jpg"]


@pytest.mark.parametrize(
    "picture",
    [
        "<img src=site-logo.png>",
        "<img src=a.png width=16 height=16>",
        "<img src=a.png width=728 height=90>",
        "<img src=/icons/mail.png>",
        "<img src=a.jpg class=avatar>",
        "<div class=ad-slot><img src=a.jpg width=300 height=250></div>",
        "<img src='javascript:alert(1)'>",
    ],
)
def test_furniture_is_dropped(read, story, picture):
    assert locations(read(f"<article>{story}{picture}<img src=real.jpg></article>")) == ["real.jpg"]


def test_the_lead_picture_counts_and_other_stories_do_not(read, story):
    record = read(f"""<main><h1>Flood</h1><img src=lead.jpg><div><div>{story}</div></div>
        <a href=/other><img src=other.jpg></a></main><img src=far.jpg>""")
    assert locations(record) == ["lead.jpg"]


def test_surrogates_reach_the_bridge_functions(builtins, story, prose):
    actions, calls = mmd.Actions(), []

    @actions.bridge
    def handle_image(image_purl, caption):
        calls.append((image_purl, caption))

    @actions.bridge
    def handle_text(text):
        calls.append(text)

    page = f"<article>{story}<img src=a.jpg alt=Ferry></article>"
    builtins.extract(page, url="https://gazette.test/flood", actions=actions)
    assert calls == [("https://gazette.test/a.jpg", "Ferry"), *prose[:3]]
