"""Write which words each language has for dates, from the CLDR data that Babel holds.

    python scripts/index_date_words.py

Run it after a change of Babel's version or of mmd/metadata/written/informal.py.
"""

import json

from mmd.metadata.written import locales, vocabulary

index = {
    tag: " ".join(sorted(vocabulary.of(tag).tokens()))
    for tag in map(str.lower, locales.LANGUAGES)
    if not locales.is_english(tag)
}
vocabulary.INDEX.write_text(json.dumps(index, ensure_ascii=False, indent=0) + "\n", "utf-8")
