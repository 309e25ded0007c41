"""Print every quality score and timing beside its baseline. `make bench` runs this."""

import argparse
import os
import platform
from pathlib import Path

import guards
import learning
import lessons
import locomo
import recall
import redaction
import speed
import stress
import updates


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True, help="the folder of an ONNX sentence model")
    parser.add_argument("--data", help="third-party data; see docs/benchmarks.md")
    parser.add_argument("only", nargs="*", help="the parts to run; by default, all")
    options = parser.parse_args()
    model, data = os.path.abspath(options.model), options.data and Path(options.data).resolve()
    parts = {
        "learning": lambda: data and learning.report(data),
        "updates": lambda: updates.report(model),
        "lessons": lessons.report,
        "guards": lambda: data and guards.report(data),
        "recall": lambda: recall.report(model),
        "locomo": lambda: data and locomo.report(data),
        "secrets": lambda: redaction.report(data and data / "transcripts"),
        "speed": lambda: speed.report(data),
        "stress": stress.report,
    }
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python "
        f"{platform.python_version()}"
    )
    if not data:
        print("No --data, so extraction, mining, guards and conversation search are left out.")
    for name in options.only or parts:
        parts[name]()


if __name__ == "__main__":
    main()
