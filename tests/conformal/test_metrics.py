import math

import numpy as np
import pytest
from scipy import stats
from sklearn.calibration import calibration_curve

from adaptshot.conformal import (
    SplitConformal,
    calibration_error,
    evaluate_sets,
    passes,
    reliability,
    share,
    trade_off,
)


@pytest.mark.parametrize(("successes", "total"), [(0, 1), (0, 20), (41, 50), (7, 7)])
def test_intervals_equal_scipys_wilson(successes, total):
    found = share(successes, total)
    expected = stats.binomtest(successes, total).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(expected))
    assert 0 <= found.low <= found.value <= found.high <= 1


def test_an_estimate_reads_as_a_percentage_with_its_interval():
    assert str(share(41, 50)) == "82% (69–90%)"
    assert str(share(0, 0)) == "not measured"


def test_report_of_a_worked_example():
    sets = [[1, 0, 0], [1, 0, 0], [1, 1, 0], [0, 0, 0], [0, 1, 0]]
    report = evaluate_sets(sets, list("abbab"), classes=list("abc"), groups=list("xxxyy"))
    assert (report.coverage, report.set_size, report.empty) == (share(3, 5), 1, share(1, 5))
    assert (report.alone, report.wrong_when_alone) == (share(3, 5), share(1, 3))
    assert (report.by_class["a"], report.by_class["b"]) == (share(1, 2), share(2, 3))
    assert math.isnan(report.by_class["c"].value)
    assert report.by_size == {0: share(0, 1), 1: share(2, 3), 2: share(1, 1)}
    assert report.by_group == {"x": share(2, 3), "y": share(1, 2)}
    assert str(report).startswith("Coverage 60% (23–88%) of 5 rows")


def test_no_rows_measure_nothing():
    assert "not measured" in str(evaluate_sets(np.empty((0, 3)), []))
    assert math.isnan(calibration_error([], []))


@pytest.mark.parametrize("decimals", [None, 1])
def test_the_trade_off_equals_a_report_at_each_target(draw, decimals):
    new, labels = draw(300, 4, decimals)
    p = SplitConformal().calibrate(*draw(49, 4, decimals)).p_values(new)
    curve = trade_off(p, labels)
    assert curve.targets[[0, -1]] == pytest.approx([0.5, 0.99])
    for i, target in enumerate(curve.targets):
        sets = passes(p, 1 - target)
        report, alone = evaluate_sets(sets, labels), sets.sum(axis=1) == 1
        assert curve.coverage[i] == pytest.approx(report.coverage.value)
        assert curve.set_size[i] == pytest.approx(report.set_size)
        assert curve.alone[i] == pytest.approx(report.alone.value)
        assert curve.wrong_when_alone[i] == pytest.approx(
            report.wrong_when_alone.value, nan_ok=True
        )
        bills = np.where(alone, 30 * ~sets[np.arange(300), labels], 4)
        assert curve.cost(wrong=30, expert=4)[i] == pytest.approx(bills.mean())


def test_reliability_equals_scikit_learns_curve(draw):
    table, labels = draw(500)
    confidence, correct = table.max(axis=1), table.argmax(axis=1) == labels
    accuracy, stated = calibration_curve(correct, confidence, n_bins=7)
    found = reliability(confidence, correct, bins=7)
    assert [each.accuracy.value for each in found] == pytest.approx(accuracy)
    assert [each.confidence for each in found] == pytest.approx(stated)


def test_calibration_error_weighs_each_bin_by_its_rows():
    assert calibration_error([1, 1, 1, 0.4], [1, 1, 0, 1]) == pytest.approx((1 + 0.6) / 4)
