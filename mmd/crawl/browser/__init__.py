"""JavaScript pages. Chromium runs them, but has no network: mmd makes each request for it.

tab → Wish → (a crawl's `desk`, or a visit) → Fetcher → Reply → tab
"""
