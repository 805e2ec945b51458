"""Short ways to load a wrapper from a test's own text, and to extract with it."""

from textwrap import dedent, indent

import mmd

URL = "http://a.test/d/p"


def from_xml(wrappers, root="", **options):
    text = f"<meta_metadata_repository {root}>\n{wrappers}\n</meta_metadata_repository>"
    return mmd.Repository({"w.xml": text.encode()}, **options)


def from_yaml(text, **options):
    return mmd.Repository({"w.yaml": dedent(text).lstrip("\n").encode()}, **options)


def load_fields(fields, root=""):
    """Load the wrapper `w`, from its fields in either syntax."""
    if fields.lstrip().startswith("<"):
        return from_xml(f'<meta_metadata name="w">{fields}</meta_metadata>', root)
    return from_yaml("name: w\nfields:\n" + indent(dedent(fields), "  "))


def extract(fields, page, root="", url=URL, **options):
    """Return the JSON form of the record, without its names."""
    record = load_fields(fields, root).extract(page, url=url, wrapper="w", **options).to_dict()
    return {name: value for name, value in record.items() if name not in ("_wrapper", "_type")}
