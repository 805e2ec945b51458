"""URL lists, fetching, robots.txt, pacing, the frontier and the workers.

    lists → frontier → scheduler → pool → worker (fetch, extract) → coordinator → output

Nothing is imported here, so that reading a saved page loads no network library.
"""
