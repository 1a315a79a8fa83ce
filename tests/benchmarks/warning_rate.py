"""How often ordinary addresses get a warning, and how long `analyze` takes.

    python -m tests.benchmarks.warning_rate FILE...

Reads every http or https address in the given text files, or in standard input. Fetches nothing.
"""

import fileinput
import re
import time
from collections import defaultdict

from urlcore import Level, analyze

ADDRESS = re.compile(r"https?://[^\s<>\"'`]+")
NAME_CODES = {"lookalike-host", "imitated-brand", "misleading-subdomain"}


def main():
    with fileinput.input(encoding="utf-8", errors="replace") as lines:
        addresses = sorted({address for line in lines for address in ADDRESS.findall(line)})
    if not addresses:
        raise SystemExit("The input holds no http or https address.")
    started = time.perf_counter()
    results = [analyze(address).findings for address in addresses]
    seconds = time.perf_counter() - started

    by_code = defaultdict(list)
    for address, findings in zip(addresses, results, strict=True):
        for finding in findings:
            if finding.level != Level.NOTE:
                by_code[finding.code].append(address)
    for code, hits in sorted(by_code.items()):
        print(f"{code}: {len(hits)}", *hits[:20], sep="\n    ")
    for checks, codes in (("any check", set(by_code)), ("the name checks", NAME_CODES)):
        warned = len({address for code in codes for address in by_code[code]})
        print(f"{warned} of {len(addresses)} ({warned / len(addresses):.3%}) warned by {checks}")
    print(f"{seconds / len(addresses) * 1e6:.0f} µs for each analysis")


if __name__ == "__main__":
    main()
