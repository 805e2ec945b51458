"""What the API has its workers do. This module is light to import, since each worker does."""

import msgspec

from mmd.extraction.resource import Resource
from mmd.repository import Repository


def extract(repository: Repository, page: Resource, wrapper: str | None) -> bytes:
    record = repository.extract(page, wrapper=wrapper)
    return msgspec.json.encode(record.to_dict())
