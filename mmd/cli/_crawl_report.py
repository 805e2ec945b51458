"""A crawl's closing summary, on stderr."""

from collections import Counter
from collections.abc import Iterator

from mmd.cli._terminal import plural, say
from mmd.crawler.summary import Summary
from mmd.crawler.wrapper_stats import WrapperStats
from mmd.errors import Cause


def report(summary: Summary) -> None:
    for line in _lines(summary):
        say(line)


def _lines(summary: Summary) -> Iterator[str]:
    if summary.interrupted:
        resumes = " The same command goes on from here." if summary.failures_path else ""
        yield f"Stopped after {_many(summary.pages, 'page')}.{resumes}"
    elif summary.pages:
        rate = summary.pages / summary.seconds
        resumed = "Resumed, and crawled" if summary.resumed else "Crawled"
        resumed = "Checked" if summary.changes_path else resumed
        speed = f" ({rate:,.0f} a second)" if summary.pages >= 100 and rate >= 1 else ""
        yield f"{resumed} {_many(summary.pages, 'page')} in {_duration(summary.seconds)}{speed}."
    elif summary.resumed and (summary.pending or summary.unread_input):
        yield "Nothing left to do within --max-pages. A greater --max-pages goes on."
    elif summary.changes_path:
        yield "No page was due for a refresh."
    elif summary.resumed:
        yield "Nothing left to do. To see what has changed since, add --refresh."
    elif not summary.inputs:
        yield "error: the input has no URL to crawl."
    if summary.total > summary.records.total():
        parts = {"records": summary.records.total(), "duplicates": summary.duplicates}
        parts |= {"failed": summary.failures.total(), "left out": summary.left_out}
        terms = " + ".join(f"{name}: {count:,}" for name, count in parts.items() if count)
        yield _row("URLs", f"{summary.total:,} = {terms}")
    if summary.records:
        yield _row("Records", _counts(summary.records))
    for name, stats in sorted(summary.wrappers.items()):
        if stats.fields:
            yield _row("Filled", f"{name} ({_many(stats.pages, 'page')}): {_filled(stats)}")
    unread = [
        f"{_many(count, 'value')} of {name}'s {field}, as in: {sample}"
        for name, stats in sorted(summary.wrappers.items())
        for field, (count, sample) in stats.unread.items()
    ]
    yield from (_row("Unread", line) for line in unread)
    if unread:
        yield _row(
            "", "give such a field a locale or a format, or a rule that finds only the value"
        )
    if summary.changes_path:
        found = _counts(summary.changes) + f", listed in {summary.changes_path}"
        yield _row("Changes", found if summary.changes else "none")
    if summary.kept:
        yield _row(
            "Kept", f"{_many(summary.kept, 'record')} from before, whose pages were not read again"
        )
    if summary.duplicates_path:
        yield _row("Same", f"duplicates are listed with their records in {summary.duplicates_path}")
    if summary.failures:
        yield _row("Failed", _counts(summary.failures))
    if summary.failures and summary.failures_path:
        yield _row("", f"listed in {summary.failures_path}{_retry_hint(summary)}")
    for text in _left(summary):
        yield _row("Left", text)
    if summary.paths:
        yield _row("Output", ", ".join(map(str, summary.paths)))
    elif summary.interrupted and summary.records and summary.failures_path:
        yield _row("Output", "is written at the end; add --max-pages 1 to write what there is")
    for message in summary.broken.values():
        yield f"error: {message}."
    if summary.mostly_failed and summary.records and not summary.interrupted:
        yield "error: most pages failed."
    if summary.bridge_errors:
        yield f"error: a bridge function raised on {_many(summary.bridge_errors, 'page')}."


def _left(summary: Summary) -> Iterator[str]:
    if summary.pending:
        why = "" if summary.interrupted else " past --max-pages"
        yield f"{_many(summary.pending, 'page')}{why}"
    if summary.unread_input:
        yield f"whatever follows the first {summary.inputs:,} inputs, which was not read"
    if summary.too_deep:
        yield f"{_many(summary.too_deep, 'link')} not followed; a greater --depth follows them"
    if summary.excluded:
        yield f"{_many(summary.excluded, 'URL')} left by --exclude or --same-site, or sign-outs"
    if summary.withdrawn:
        yield f"{_many(summary.withdrawn, 'page')} of another command's inputs"
    if summary.past_limit:
        limits = "10,000 next pages in a row, 8,192 characters, or a path that repeats itself"
        yield f"{_many(summary.past_limit, 'link')} past a limit: {limits}"
    if summary.past_last_page:
        yield f"{_many(summary.past_last_page, 'page')} past the last of a list, with no new item"
    if summary.sitemaps:
        yield f"{_many(summary.sitemaps, 'page')} read only as a sitemap, or for a form"


def _retry_hint(summary: Summary) -> str:
    lasting = summary.failures.total() - summary.deferred
    lasting -= summary.failures[Cause.BAD_LINE] + summary.failures[Cause.REPEATED_URL]
    if not summary.deferred:
        return "; --retry-failed tries them again" if lasting else ""
    rest = ", and --retry-failed the rest" if lasting else ""
    return f"; the same command tries {summary.deferred:,} of them again{rest}"


def _filled(stats: WrapperStats) -> str:
    def share(name: str) -> int:
        """Only all is 100%, and only none is 0%."""
        return stats.filled[name] and max(1, 100 * stats.filled[name] // stats.out_of(name))

    return ", ".join(f"{name} {share(name)}%" for name in stats.fields)


def _counts(counts: Counter[str]) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in counts.most_common())


def _row(label: str, text: str) -> str:
    return f"  {label:<8} {text}"


def _many(count: int, noun: str) -> str:
    return f"{count:,} {plural(count, noun)}"


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
