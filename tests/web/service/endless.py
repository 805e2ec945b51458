def parse(resource):
    """A parser that computes for ever, and never lets go of the interpreter's lock."""
    return sum(range(10**18))
