import statistics
from itertools import accumulate

import numpy as np
import pytest

from sheetfit.core.table import ReadingRules, Remark, as_table, is_summary_label
from tests.core.table.sheets import X, Y, from_rows, sheet

BASE = list(zip("abcdef", X, Y, strict=True))
BASE_PAIRS = list(zip(X, Y, strict=True))
GROUPS = {
    "North": [(12, 340), (15, 410), (9, 260)],
    "South": [(22, 515), (18, 480)],
    "East": [(7, 190)],
    "West": [(31, 720), (27, 655), (14, 375), (11, 300)],
}
PAIRS = [pair for group in GROUPS.values() for pair in group]


def left_out(rows, header="shop x y", **facts):
    """The rows left out, counted from 0."""
    return [remark.row - 2 for remark in from_rows(header, rows, **facts).read(["y", "x"]).excluded]


def summary(label, statistic, pairs=BASE_PAIRS):
    return (label, *map(statistic, zip(*pairs, strict=True)))


def assert_only_the_pairs_stay(rows):
    columns = from_rows("shop x y", rows).read(["x", "y"]).columns
    assert list(zip(columns["x"].values, columns["y"].values, strict=True)) == PAIRS


def test_summary_labels():
    assert all(
        map(
            is_summary_label,
            ["TOTAL:", "Sub-total", "North Total", "Avg.", "St Dev", "n =", "Summe", "合计"],
        )
    )
    assert not any(
        map(is_summary_label, ["Totally", "Summer", "Maxwell", "All Saints", "N Dakota", ""])
    )


def test_a_total_is_listed_by_its_label():
    records = from_rows("shop x y", [*BASE, ("Total", 21, 47)]).read(["y", "x"])
    assert records.excluded == (Remark(8, "A8", 'summary row "Total"'),)
    assert records.columns["y"].values.tolist() == Y


@pytest.mark.parametrize(
    "last",
    [
        ("Average", 3.5, 7.83),
        ("Mean", 4, 8),
        ("Total", 3.5, 47),
        ("Total", None, 47),
        ("Total", "21", "$47"),
        ("Total", 18, 43),
        (None, 21, 47),
        ("Everyone", 21, 47),
        (None, 3.5, 47 / 6),
    ],
)
def test_a_last_row_that_sums_up(last):
    assert left_out([*BASE, last]) == [6]
    assert left_out([last, *BASE]) == [0]


def test_a_label_in_a_used_column():
    assert left_out([*BASE_PAIRS, ("Total 2024", 47)], "x y") == [6]


def test_a_total_that_only_unused_columns_prove():
    rows = [(shop, x, y, 100 * y + x) for shop, x, y in BASE] + [("Total", 4.3, 9.5, 4721)]
    assert left_out(rows, "shop x y sales") == [6]


def test_a_total_of_rounded_numbers():
    exact = np.random.default_rng(1).normal(0, 5, (40, 2))
    rows = [("a", *row) for row in exact.round(1)] + [("Total", *exact.sum(axis=0).round(1))]
    assert left_out(rows) == [40]


def test_a_total_of_the_visible_rows():
    assert left_out([*BASE, ("Total", 10, 23)], hidden_rows=[6, 7]) == [6]


def test_stacked_summaries_at_either_end():
    stack = [
        ("Correlation", 0.98, None),
        summary("Total", sum),
        summary("Mean", statistics.mean),
        summary("StDev", statistics.stdev),
        summary("Median", statistics.median),
        summary("Max", max),
        summary("Count", len),
        ("Skew", 0, 0.5),
    ]
    assert left_out(BASE + stack) == list(range(6, 14))
    assert left_out(stack + BASE) == list(range(8))
    assert left_out(stack[1:3] + BASE + stack[2:4]) == [0, 1, 8, 9]
    assert left_out([*BASE, summary("Min", min), summary("Max", max)]) == [6, 7]
    assert left_out([*BASE, summary(None, sum), summary(None, statistics.mean)]) == [6, 7]


@pytest.mark.parametrize("label", ["{} Total", "Subtotal", "Total", None, "{}"])
@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize("grand", [False, True])
def test_subtotals(label, above, grand):
    rows = []
    for name, pairs in GROUPS.items():
        members, subtotal = (
            [(name, *pair) for pair in pairs],
            [summary(label and label.format(name), sum, pairs)],
        )
        rows += subtotal + members if above else members + subtotal
    assert_only_the_pairs_stay(rows + [summary("Grand Total", sum, PAIRS)] * grand)


def test_subtotals_and_their_total_with_no_labels():
    rows = []
    for pairs in GROUPS.values():
        rows += [*(("shop", *pair) for pair in pairs), summary(None, sum, pairs)]
    assert_only_the_pairs_stay([*rows, summary(None, sum, PAIRS)])


def test_group_averages_with_none_for_a_single_row():
    rows = []
    for name, pairs in GROUPS.items():
        rows += [(name, *pair) for pair in pairs]
        rows += [summary(f"{name} Average", statistics.mean, pairs)] * (len(pairs) > 1)
    assert_only_the_pairs_stay(rows)


def test_nested_subtotals_and_a_grand_total():
    rows = []
    for half in (("North", "South"), ("East", "West")):
        for name in half:
            rows += [
                *(("shop", *pair) for pair in GROUPS[name]),
                summary("Total", sum, GROUPS[name]),
            ]
        rows += [summary("Half total", sum, GROUPS[half[0]] + GROUPS[half[1]]), (None, None, None)]
    assert_only_the_pairs_stay([*rows, summary("Grand total", sum, PAIRS)])


def test_a_grand_total_that_counts_the_subtotals_too():
    rows = [*BASE[:3], ("Subtotal", 6, 14), *BASE[3:], ("Subtotal", 15, 33), ("Total", 42, 94)]
    assert left_out(rows) == [3, 7, 8]


def test_a_total_deep_inside_a_long_table():
    rows = [("a", *row) for row in np.random.default_rng(2).uniform(1, 9, (4000, 2)).tolist()]
    rows.insert(2000, summary("Total", sum, [row[1:] for row in rows[:2000]]))
    assert left_out(rows) == [2000]


@pytest.mark.parametrize("place", range(6))
@pytest.mark.parametrize("name", ["Total", "Max", "SD", "Average"])
def test_a_shop_with_such_a_name_stays_in(place, name):
    rows = [(name if i == place else shop, x, y) for i, (shop, x, y) in enumerate(BASE)]
    assert left_out(rows) == []
    assert left_out([*rows, ("Total", 21, 47)]) == [6]


def test_a_last_row_that_only_looks_like_a_total_is_noted():
    records = from_rows("shop x y", [*BASE, ("Total", 7, 15)]).read(["y", "x"])
    assert len(records.rows) == 7
    assert '"Total" (A8)' in records.notes[0]


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([1, 2, 3], [2, 4, 6]),
        ([0, 1, 2, 3], [0, 2, 4, 6]),
        ([1, 2, 3, 6], [2, 4, 6, 12]),
        ([1, 2, 4, 5, 3], [3, 5, 9, 11, 7]),
    ],
)
def test_a_small_coincidence_is_no_total(x, y):
    assert sheet({"x": x, "y": y}).read(["x", "y"]).excluded == ()


def test_random_tables_keep_every_observation_and_lose_their_total():
    random = np.random.default_rng(3)
    for _ in range(300):
        size, top = random.integers(8, 60), random.choice([6, 50, 1000])
        x, y = random.integers(1, top, (2, size)).tolist()
        rating = random.choice(["Poor", "Average", "Good", "Total"], size).tolist()
        assert as_table({"rating": rating, "x": x, "y": y}).read(["y", "x"]).excluded == ()
        table = as_table({"rating": [*rating, "Sum"], "x": [*x, sum(x)], "y": [*y, sum(y)]})
        assert [remark.row for remark in table.read(["y", "x"]).excluded] == [size + 1]


@pytest.mark.parametrize("size", [5e-324, 1e308])
def test_numbers_at_the_ends_of_the_range_of_floats(size):
    assert left_out([("a", size, size)] * 4 + [("Mean", size, 1)]) == []


def test_a_hidden_total_is_not_counted_as_a_hidden_row():
    table = from_rows("shop x y", [*BASE, ("Total", 21, 47)], ReadingRules(), hidden_rows=[8])
    assert table.read(["y", "x"]).notes == ()


def test_summary_rows_can_be_kept():
    rows = [*BASE, ("g", 21, 47)]
    assert "keep_totals=True" in from_rows("shop x y", rows).read(["y", "x"]).notes[0]
    assert left_out(rows, rules=ReadingRules(keep_totals=True)) == []


def test_a_single_subtotal_of_small_numbers():
    blank = (None, None, None)
    assert left_out([*BASE[:3], ("Subtotal", 6, 14), *BASE[3:]]) == [3]
    assert left_out([*BASE[:3], blank, ("Total", 6, 14), blank, *BASE[3:]]) == [3, 4, 5]
    assert left_out([*BASE[:3], blank, ("Total", 6, 13), blank, *BASE[3:]]) == [3, 5]


def test_a_lone_subtotal_with_no_label():
    rows = [
        ("a", *row) for row in np.random.default_rng(4).uniform(5, 60, (20, 2)).round(2).tolist()
    ]
    rows.insert(12, summary(None, sum, [row[1:] for row in rows[7:12]]))
    assert left_out(rows) == [12]


def test_a_nameless_row_that_may_add_up_by_chance_stays_in_with_a_note():
    rows = [*BASE[:4], (None, 9, 20), *BASE[4:]]
    records = from_rows("shop x y", rows).read(["y", "x"])
    assert records.excluded == ()
    assert records.notes[0].startswith("The row of C6 may sum up")
    assert from_rows("shop x y", [*BASE[:4], ("g", 9, 20), *BASE[4:]]).read(["y", "x"]).notes == ()


@pytest.mark.parametrize("price", [249.99, 1500])
def test_units_and_their_cost_add_up_by_one_coincidence_not_two(price):
    units = [2, 3, 5, 1, 4, 2, 3, 9, 1, 2]
    cost = [each * price for each in units[:-1]] + [price]
    records = sheet({"x": units, "y": cost}).read(["y", "x"])
    assert (records.excluded, records.notes) == ((), ())


def test_a_label_is_found_among_long_texts():
    rows = [(f"Order {i} came late and damp", x, y) for i, (x, y) in enumerate(BASE_PAIRS)]
    assert left_out([*rows, summary("Standard Deviation2024", statistics.stdev)]) == [6]


def test_an_n_beside_its_dummy_is_no_count():
    y = np.random.default_rng(0).normal(50, 9, 400).round(1).tolist()
    assert left_out(list(zip("YN" * 200, [0, 1] * 200, y, strict=True))) == []


@pytest.mark.parametrize("units", [[22, 3, 5, 5, 35, 1, 7, 4], [3, 8, 4, 59, 7, 67, 137, 36]])
def test_a_cost_rounded_to_the_cent_is_still_one_coincidence(units):
    cost = [round(each * 3.95975, 2) for each in units]
    assert sheet({"x": units, "y": cost}).read(["y", "x"]).excluded == ()


def test_a_last_multiple_of_one_price_is_no_average():
    y = [round(19.99 * each, 2) for each in (5, 1, 1, 1, 2, 3, 1, 2)]
    assert sheet({"y": y}).read(["y"]).excluded == ()


def test_the_largest_of_a_sorted_column_is_no_subtotal():
    y = [*[1] * 120, *[2] * 50, *range(3, 12), 40, 75, 130, 410, 655]
    assert sheet({"y": y}).read(["y"]).excluded == ()


def read_numbers(*columns, names=None):
    numbers = {f"x{i}": np.asarray(each, float).tolist() for i, each in enumerate(columns)}
    return sheet(({"shop": names} if names else {}) | numbers).read(list(numbers))


def fibonacci(a, b, size=14):
    terms = [a, b]
    while len(terms) < size:
        terms.append(round(terms[-1] + terms[-2], 2))
    return terms


PRICES = [14.75, 171.29, 44.7, 8.43, 32.27, 65.26, 23.8, 6.12]
ORDINARY = {
    "doubling": [2**i for i in range(16)],
    "each the sum of all before": [123.45, *(123.45 * 2**i for i in range(9))],
    "halving, rounded": [round(3953 / 2**i, 1) for i in range(12)],
    "Fibonacci": fibonacci(1, 1, 25),
    "Fibonacci in cents": fibonacci(41.07, 45.93),
    "cumulative": list(accumulate([1, 1, 1, 3, 6, 2, 9, 4])),
    "doses in turn": [10, 20, 30] * 40,
    "packs of one, two and three": [count * each for each in PRICES for count in (1, 2, 3)],
    "each entered twice": [each for each in PRICES for _ in range(2)],
    "a payment reversed": [171.29, -171.29, 171.29, *PRICES[2:]],
    "zeros": [0, 0, 44.7, 44.7, 0, 0, 0, 8.43, 0, 8.43],
    "sorted counts": [1, 1, 1, 2, 2, 2, 2, 3, 4, 6, 7, 12, 43],
    "multiples of a price": [3.95975 * each for each in (2, 2, 2, 6, 8, 6, 11, 2, 4, 4, 1)],
}


@pytest.mark.parametrize("name", ORDINARY)
@pytest.mark.parametrize("order", [1, -1])
def test_ordinary_numbers_that_add_up_stay_in(name, order):
    values = np.array(ORDINARY[name][::order])
    assert read_numbers(values).excluded == ()
    assert read_numbers(values, (values * 1.175).round(2), values * 40).excluded == ()


def test_a_column_that_adds_two_others_is_no_third_coincidence():
    a, b = np.array([[3, 4, 2, 9, 5, 1, 6, 2], [1, 5, 2, 8, 3, 3, 4, 7]])
    assert read_numbers(a, b, a + b, a - b, 2 * a + b).excluded == ()


def test_the_centre_point_of_a_design_is_no_average():
    coded = np.array([[(run >> bit) & 1 for run in range(8)] + [0.5] for bit in range(3)])
    factors = [[150], [0.1], [12]] + coded * [[50], [0.1], [7]]
    assert read_numbers(*factors, [57, 58, 59, 61, 56, 57, 55, 69, 59]).excluded == ()


def test_a_brand_called_total_in_sorted_rows_is_no_subtotal():
    random = np.random.default_rng(0)
    for size in random.integers(20, 60, 40):
        values = np.sort(np.ceil(random.lognormal(1, 1, size)))
        names = random.choice(["Total", "Shell", "BP"], size).tolist()
        assert read_numbers(values, names=names).excluded == ()


def test_one_short_column_that_ends_in_its_sum_is_noted():
    values = [1, 5, 4, 2, 8, 6, 1, 1, 8, 36]
    records = read_numbers(values)
    assert records.excluded == ()
    assert records.notes[0].startswith("The row of A11 may sum up")
    assert len(read_numbers(values, names=[*"abcdefghi", "Total"]).excluded) == 1
    assert len(read_numbers([*PRICES, sum(PRICES)]).excluded) == 1


def test_a_subtotal_that_does_not_add_up_is_noted():
    records = from_rows("shop x y", [*BASE[:3], ("Subtotal", 8, 19), *BASE[3:]]).read(["y", "x"])
    assert records.excluded == ()
    assert '"Subtotal" (A5)' in records.notes[0]


def test_a_subtotal_of_a_group_that_starts_anywhere():
    assert left_out([*BASE[:5], ("Subtotal", 12, 25), BASE[5]]) == [5]


def test_a_coincidence_inside_a_group_is_not_its_subtotal():
    groups = [[(2.5, 31), (2.5, 31), (5, 62), (7.25, 48)], *GROUPS.values()]
    rows = [row for pairs in groups for row in (*pairs, summary(None, sum, pairs)[1:])]
    assert left_out(rows, "x y") == [4, 8, 11, 13, 18]


@pytest.mark.parametrize("pattern", [[0, 1, 1], [1, 2, 3]])
def test_a_long_column_of_one_pattern(pattern):
    assert read_numbers(pattern * 30_000).excluded == ()


def awkward_tables(random):
    size = random.integers(8, 16)
    units, money = np.ceil(random.lognormal(1, 1, size)), random.lognormal(3, 1, size).round(2)
    yield [units]
    yield [money]
    yield [units.cumsum(), units]
    yield [(units * 3.95975).round(2), units]
    yield [money * (random.random(size) < 0.4)]
    yield [random.choice(money[:3], size)]
    yield [random.poisson(random.gamma(0.7, 3, size))]
    yield random.integers(-9, 10, (1, size))
    yield random.integers(1, 6, (random.integers(1, 3), size))


def test_small_awkward_tables_keep_every_row():
    random = np.random.default_rng(5)
    for _ in range(200):
        for columns in awkward_tables(random):
            assert read_numbers(*columns).excluded == ()


def test_small_awkward_tables_lose_their_labelled_totals():
    random = np.random.default_rng(6)
    for _ in range(15):
        for columns in awkward_tables(random):
            parts = np.split(np.transpose(columns), [3, 6])
            rows = [row for part in parts for row in (*part, part.sum(axis=0))]
            names = [name for part in parts for name in (*"abcdefghi"[: len(part)], "Subtotal")]
            rows, names = [*rows, np.sum(columns, axis=1)], [*names, "Total"]
            excluded = read_numbers(*np.transpose(rows), names=names).excluded
            assert [each.row - 2 for each in excluded] == [3, 7, len(rows) - 2, len(rows) - 1]


def test_a_labelled_row_with_no_numbers_to_check():
    assert left_out([("Total", 1, 3)]) == []
    assert sheet({"shop": ["a", "Total", "b", "c"]}).read(["shop"]).excluded == ()


@pytest.mark.parametrize(("word", "statistic"), [("Max", max), ("Min", min)])
@pytest.mark.parametrize("above", [False, True])
def test_the_extremes_of_groups_that_they_name(word, statistic, above):
    rows = []
    for name, pairs in GROUPS.items():
        members = [(name, *pair) for pair in pairs]
        extreme = [summary(f"{name} {word}", statistic, pairs)]
        rows += extreme + members if above else members + extreme
    assert_only_the_pairs_stay(rows)


@pytest.mark.parametrize(
    "names",
    [
        ["12 Oak Ave", "4 Elm St", "9 Park Ave", "7 High St", "3 Lake Ave"],
        ["TV", "Radio", "Print", "Search", "Social media"],
        ["Above average", "Good", "Below average", "Poor", "About average"],
    ],
)
def test_an_ordinary_last_row_may_be_the_mean(names):
    x, y = [50, 10, 20, 40, 30], [400, 90, 150, 380, 255]
    assert read_numbers(x, y, names=names).excluded == ()
    assert len(read_numbers(x, y, names=[*names[:4], "Monthly average"]).excluded) == (
        "Above average" not in names
    )


@pytest.mark.parametrize("before_last", ["Poor", "Average"])
def test_a_centre_point_rated_average_stays_in(before_last):
    coded = np.array([[(run >> bit) & 1 for run in range(8)] + [0.5] for bit in range(3)])
    factors = [[150], [0.1], [12]] + coded * [[50], [0.1], [7]]
    names = ["Average", "Poor", "Poor", "Average", "Average", "Good", "Poor", before_last]
    y = [56, 57, 67, 49, 56, 55, 61, 71, 58 if before_last == "Average" else 59]
    assert read_numbers(*factors, y, names=[*names, "Average"]).excluded == ()


@pytest.mark.parametrize("share", [0.2, 0.5, 0.9])
def test_many_weak_matches_prove_nothing(share):
    random = np.random.default_rng(7)
    names = [f"{i} Oak {'Ave' if i % 3 == 2 else 'St'}" for i in range(900)]
    assert read_numbers(random.random(900) < share, names=names).excluded == ()


@pytest.mark.parametrize("label", ["Shop {} Total", "Subtotal", None])
def test_hundreds_of_subtotals(label):
    groups = np.random.default_rng(8).uniform(5, 60, (300, 3, 12)).round(2)
    rows = np.concatenate((groups, groups.sum(axis=1, keepdims=True)), axis=1).reshape(-1, 12)
    names = [name for i in range(300) for name in (*"abc", label and label.format(i))]
    names[801] = "Shop Total"  # an observation, long after the subtotals are past doubt
    excluded = read_numbers(*rows.T, names=names).excluded
    assert [each.row - 2 for each in excluded] == list(range(3, 1200, 4))


def test_a_nameless_total_may_hold_a_ratio():
    sales, margin = [300, 410, 700, 520, 770, 655], [0.21, 0.25, 0.31, 0.22, 0.35, 0.3]
    for name, total, count in (None, 3355, 1), (None, 610, 0), ("g", 3355, 0):
        data = {"shop": [*"abcdef", name], "x": np.r_[sales, total], "y": np.r_[margin, 0.287]}
        assert len(as_table(data).read(["y", "x"]).excluded) == count
        assert (as_table(data).clean_numbers(["y", "x"]) is None) == (name is None)


def test_a_closing_block_of_totals_is_noted():
    months = [("Total", 3 + i, 9 + i) for i in range(4)]
    assert '"Total" (A11)' in from_rows("shop x y", [*BASE, *months]).read(["y", "x"]).notes[0]


def test_running_totals_under_one_label():
    rows = [("a", *row) for row in np.random.default_rng(9).uniform(50, 900, (16, 2)).round(2)]
    for end in 16, 12, 8, 4:
        rows.insert(end, summary("Total to date", sum, [row[1:] for row in rows[:end]]))
    assert left_out(rows) == [4, 9, 14, 19]


def test_a_first_answer_of_n_is_no_count():
    assert read_numbers([4, 422, 333, 438, 243], names=[*"NNNNY"]).excluded == ()


@pytest.mark.parametrize("place", range(6))
def test_a_row_that_a_total_takes_in_is_an_observation(place):
    rows = [("Range Rover" if i == place else shop, x, y) for i, (shop, x, y) in enumerate(BASE)]
    assert left_out([*rows, ("Total", 21, 47)]) == [6]
    assert left_out([("Total", 21, 47), *rows]) == [0]
    assert left_out([*rows, ("Average", 3.5, 7.83)]) == [6]
    assert left_out([*rows[:3], ("Subtotal", 6, 14), *rows[3:], ("Subtotal", 15, 33)]) == [3, 7]


def test_a_column_that_says_total_throughout_is_not_noted():
    assert read_numbers(X, Y, names=["Fertility rate, total"] * 6).notes == ()


@pytest.mark.parametrize("label", ["Shop {} Total", "Total"])
@pytest.mark.parametrize("order", [1, -1])
def test_nested_subtotals_where_some_areas_have_one_group(label, order):
    random, rows = np.random.default_rng(10), []
    for count in [2, 1, 3, 1, 1, 2, 2, 1, 3] * 3:
        groups = random.uniform(5, 60, (count, 3, 2)).round(2).tolist()
        for pairs in groups:
            rows += [
                *(("a", *pair) for pair in pairs),
                summary(label.format(len(rows)), sum, pairs),
            ]
        rows.append(summary(label.format(f"area {len(rows)}"), sum, np.concatenate(groups)))
    assert left_out(rows[::order]) == [i for i, row in enumerate(rows[::order]) if row[0] != "a"]


@pytest.mark.parametrize("order", [1, -1])
def test_blank_names_place_subtotals_that_a_neighbour_matches_too(order):
    groups = [[510, 197, 39], [118, 277, 395, 7], [271, 23, 554], [79, 79], [118, 434], [39, 18]]
    rows = [row for each in groups for row in (*(("a", n) for n in each), (None, sum(each)))]
    names, values = zip(*rows[::order], strict=True)
    excluded = read_numbers(values, names=list(names)).excluded
    assert [each.row - 2 for each in excluded] == [i for i, name in enumerate(names) if not name]


@pytest.mark.parametrize("label", ["Grand Total", "GRAND TOTAL:", "Gesamtergebnis"])
def test_the_grand_total_of_a_pivot_of_averages_goes_by_its_label(label):
    assert left_out([*BASE, (label, 3.21, 7.77)]) == [len(BASE)]
    assert left_out([*BASE[:2], (label, 4.4, 1.5), *BASE[2:], (label, 3.21, 7.77)]) == []
