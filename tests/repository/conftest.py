import csv
import gzip

import pytest

import mmd


@pytest.fixture(scope="session")
def repo():
    return mmd.Repository.load()


@pytest.fixture(scope="session")
def real_page(corpus, repo):
    """Return the record of a page in the corpus's sites/, as JSON. It must have no warnings."""
    with (corpus / "sites" / "manifest.tsv").open(encoding="utf-8") as manifest:
        rows = {row["file"]: row for row in csv.DictReader(manifest, delimiter="\t")}

    def read(name):
        row = rows[f"{name}.gz"]
        body = gzip.decompress((corpus / "sites" / row["file"]).read_bytes())
        record = repo.extract(body, url=row["url"], content_type=row["content_type"]).to_dict()
        assert "_warnings" not in record
        return record

    return read
