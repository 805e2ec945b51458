"""A table of observations: mmd crawl stations.txt --actions weather"""

import mmd

actions = mmd.Actions()
WIDTHS = {"station": 8, "time": 25, "temperature": 11, "humidity": 8, "conditions": 24}
actions.start(lambda: print(*(name.ljust(width) for name, width in WIDTHS.items()), sep="  "))


@actions.after
def print_row(page: mmd.Page) -> None:
    if page.record["_type"] == "weather_report":
        print(*(cell(page.record.get(name, "")).ljust(n) for name, n in WIDTHS.items()), sep="  ")


def cell(value: object) -> str:
    text = f"{value:.1f}" if isinstance(value, float) else str(value)
    return "".join(filter(str.isprintable, text))  # A page must not steer the terminal.
