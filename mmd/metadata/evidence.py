"""What can settle a text that reads in two ways, besides the wrapper's `locale`."""

# Conventions are the decimal marks `.` and `,`, and the orders `DMY`, `MDY` and `YMD`.
Conventions = frozenset[str]
MARKS = frozenset(".,")


class Evidence:
    """No evidence. Extraction has a subclass that looks at the column and the page."""

    __slots__ = ()

    @property
    def language(self) -> str:
        """The tag that the page gives itself, in lower case."""
        return ""

    @property
    def is_language_sure(self) -> bool:
        """Whether no other language need be tried, which takes half a second to begin."""
        return False

    def choose(self, options: Conventions, usual: str = "") -> str:
        """Return the convention that is shown to hold, or nothing.

        `usual` is the one that the text itself points to. Only the column can put that in doubt.
        """
        return usual


NO_EVIDENCE = Evidence()
