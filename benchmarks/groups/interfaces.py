"""Every analysis of the catalogue through every interface, on a small and a large table."""

import shutil
from functools import cache, partial

import sheetfit as sf
from benchmarks import hosts
from benchmarks.data import Input, workbook
from benchmarks.tables import Work
from benchmarks.timing import sheetfit
from sheetfit.core.catalogue import ANALYSES
from sheetfit.core.columns import Columns
from sheetfit.core.options import settle
from sheetfit.core.worksheet.analyses import function_of

INPUTS = Input(100, 3, (4,)), Input(10_000, 9, (4,))
FILES = 4  # in a batch
MODELS = {"model": ["y ~ ."], "models": ["y ~ x1", "y ~ ."], "columns": []}
# What an analysis needs besides its defaults.
NEEDS = {"test": {"hypothesis": "x1 = x2"}, "predict": {"new_rows": "Data"}}


@cache
def cells(d):
    return hosts.rows_of(d.frame.round(4))


@cache
def files(folder, d):
    (inputs := folder / f"interfaces {d.n}").mkdir()
    first = workbook(inputs / "0.xlsx", Data=d.frame)
    for number in range(1, FILES):
        shutil.copy(first, inputs / f"{number}.xlsx")
    return inputs


def in_python(analysis, _, d):
    models = [sf.fit(each, d.frame) for each in MODELS[analysis.takes]]
    subject = models[0] if analysis.takes == "model" else models or Columns.of(d.frame)
    options = settle(analysis.options, NEEDS.get(analysis.name, {}))
    if options.get("new_rows"):
        options["new_rows"] = Columns.of(d.frame).table
    analysis.run(subject, **options)


def in_a_cell(analysis, _, d):
    needs = NEEDS.get(analysis.name, {})
    table = hosts.delivered(cells(d))
    more = [table if name == "new_rows" else value for name, value in needs.items()]
    hosts.call(function_of(analysis).name, table, *MODELS[analysis.takes], *more)


def by_the_ribbon(analysis, _, d):
    given = NEEDS.get(analysis.name, {}) | {"model": "\n".join(MODELS[analysis.takes])}
    hosts.submit(analysis, cells(d), given)


def flags(analysis):
    given = [("model", each) for each in MODELS[analysis.takes]]
    given += NEEDS.get(analysis.name, {}).items()
    return [f"--{name.replace('_', '-')}={value}" for name, value in given]


def by_command(analysis, folder, d):
    output = "--output", folder / "out.xlsx", "--force"
    return sheetfit(analysis.name, files(folder, d) / "0.xlsx", *flags(analysis), *output)()


def in_a_batch(analysis, folder, d):
    shutil.rmtree(output := folder / "out", ignore_errors=True)  # or there would be nothing to do
    chosen = "--analysis", analysis.name, *flags(analysis)
    return sheetfit("batch", files(folder, d), *chosen, "--output-dir", output)()


INTERFACES = {
    "Python": in_python,
    "cell": in_a_cell,
    "ribbon": by_the_ribbon,
    "command": by_command,
    f"batch of {FILES}": in_a_batch,
}


def show(bench):
    def row(analysis):
        works = [
            Work(f"{analysis.name}, {name}", partial(run, analysis, bench.folder))
            for name, run in INTERFACES.items()
        ]
        return analysis.name, [[(work, d) for d in INPUTS] for work in works]

    title = f"Every interface: {' / '.join(d.name for d in INPUTS)}"
    bench.times(title, ["analysis", *INTERFACES], map(row, ANALYSES.values()))
