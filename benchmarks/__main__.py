"""``python -m benchmarks [--threads N] [NAME ...]``: run the lines whose names contain a NAME."""

import argparse
import importlib
import os
import warnings

SUITES = (
    "trees",
    "probability",
    "other_models",
    "drawn",
    "errors",
    "decisions",
    "audits",
    "disparities",
    "plans",
    "plan_search",
    "points",
    "notices",
    "weights",
    "scale",
    "every_call",
    "screen",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[""])
    parser.add_argument("--threads", type=int, default=1, help="0 for all cores")
    arguments = parser.parse_args()
    threads = str(arguments.threads or os.cpu_count())
    # The libraries read these once, so they are set before any is imported.
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "BENCHMARK"):
        os.environ[f"{library}_NUM_THREADS"] = threads
    os.environ["TQDM_DISABLE"] = "1"
    warnings.simplefilter("ignore")
    for suite in SUITES:
        for line in importlib.import_module(f"benchmarks.{suite}").LINES:
            name = f"{suite}.{line.__name__}"
            if any(wanted in name for wanted in arguments.names):
                print(f"\n{name}, {threads} thread(s): {line.__doc__}", flush=True)
                line()


main()
