"""Finds the same thing in another source: `as_natural_id`, `link_with` and `url_generator`."""

import re

from mmd.language import Wrapper
from mmd.metadata import Metadata


def are_linked(one: tuple[Wrapper, Metadata], other: tuple[Wrapper, Metadata]) -> bool:
    """Tell whether either wrapper links with the other, by an identifier that both records have."""
    names = _link_ids(one[0], other[0]) + _link_ids(other[0], one[0])
    ids, other_ids = _natural_ids(*one), _natural_ids(*other)
    return any(name in ids and ids[name] == other_ids.get(name) for name in names)


def lookup_urls(wrapper: Wrapper, record: Metadata) -> list[str]:
    """Return the searches that should find this record in the sources that it links with."""
    ids = _natural_ids(wrapper, record)
    return [
        source.scope.settings.search_url(generator.need("engine"), ids[name])
        for link in wrapper.declaration.tag.all("link_with")
        if (name := link.get("by_id")) in ids and (source := wrapper.scope.find(link.get("name")))
        for generator in source.declaration.tag.all("url_generator")
        if generator.get("use_id") == name
    ]


def _link_ids(wrapper: Wrapper, other: Wrapper) -> list[str]:
    links = wrapper.declaration.tag.all("link_with")
    return [link.get("by_id") for link in links if wrapper.scope.find(link.get("name")) is other]


def _natural_ids(wrapper: Wrapper, record: Metadata) -> dict[str, str]:
    ids = {}
    for field in wrapper.fields.values():
        if (name := field.attributes.get("as_natural_id")) and field.name in record:
            text = str(record[field.name])
            is_prose = field.attributes.get("format") == "text"
            ids[name] = re.sub(r"[\W_]+", " ", text.lower()).strip() if is_prose else text
    return {name: text for name, text in ids.items() if text}
