"""Times `mmd extract` of each saved example, as a whole process, against importing Scrapy.

python benchmarks/startup.py [PYTHON_WITH_SCRAPY]
"""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "fixtures"
ENVIRONMENT = {name: text for name, text in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def processor_seconds(command, runs=2):
    def once():
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=ENVIRONMENT) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, command
        return usage.ru_utime + usage.ru_stime

    return min(once() for _ in range(runs))


def main():
    seconds = {}
    for path in sorted(FIXTURES.glob("*.expected.json")):
        example = json.loads(path.read_bytes())
        if example["wrapper"] not in seconds:
            command = [sys.executable, "-m", "mmd", "extract", FIXTURES / example["page"]]
            command += ["--url", example["url"], "--wrapper", example["wrapper"]]
            seconds[example["wrapper"]] = processor_seconds(command)
    scrapy = processor_seconds([(sys.argv[1:] or [sys.executable])[0], "-c", "import scrapy"], 6)
    slowest = sorted(seconds, key=seconds.get, reverse=True)[:5]
    rows = {f"median of {len(seconds)} wrappers": statistics.median(seconds.values())}
    for name, time in (rows | {name: seconds[name] for name in slowest}).items():
        print(f"{name}: {time:.3f} s, {time / scrapy:.2f} of importing Scrapy ({scrapy:.3f} s)")


if __name__ == "__main__":
    main()
