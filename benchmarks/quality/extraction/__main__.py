import argparse

from benchmarks.quality.extraction import links, speed, subjects, terms

PARTS = {
    "arxiv": subjects.arxiv,
    "acm": subjects.acm,
    "terms": terms.inspec,
    "broader": links.texeval,
    "patterns": links.scierc,
    "speed": speed.speed,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.quality.extraction")
parser.add_argument("parts", metavar="PART", nargs="+", choices=PARTS, help=", ".join(PARTS))
for part in parser.parse_args().parts:
    PARTS[part]()
