"""The program's start."""

import gc
import sys


def run() -> None:
    # Modules are never garbage; not searching them saves a sixth of a small report's time.
    gc.disable()
    try:
        if sys.argv[1:2] == ["batch"]:
            from sheetfit.workbooks.batch.crew import start_early

            start_early()
        from sheetfit.cli import main
    except KeyboardInterrupt:  # before there is a `main` to answer it
        sys.exit(130)
    gc.freeze()
    gc.set_threshold(100_000)  # a search walks every long column of cells
    gc.enable()
    sys.exit(main())


if __name__ == "__main__":
    run()
