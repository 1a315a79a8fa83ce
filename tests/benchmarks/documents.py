"""How long the unpacking process takes for a PDF of 20 pages, within its limit on memory."""

import resource
import time
from collections import Counter

import pypdfium2

from shortener.checker.messages.unpacking import Sent, unpack
from tests.support.documents import line, pdf, squares
from tests.support.qr_pictures import saved

PAGES = 20


def samples():
    words = "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod."
    text = "".join(line(words, height) for height in range(200, 800, 14))
    written = pdf(*(text + squares(f"https://example.org/{page}") for page in range(PAGES)))
    yield "written.pdf", written
    first, *others = (page.render(300 / 72).to_pil() for page in pypdfium2.PdfDocument(written))
    scanned = saved(first, "PDF", save_all=True, append_images=others, resolution=300)
    yield "scanned.pdf", scanned


def main():
    for name, data in samples():
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        kinds = Counter(part.kind.value for part in unpack(Sent(data, name)))
        seconds, after = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        print(f"{name}: {seconds:.1f} s, {processor:.1f} s of processor time, {dict(kinds)}")


if __name__ == "__main__":
    main()
