import numpy as np
import pytest
from scipy import stats

from adaptshot.conformal import AdaptiveConformal, RiskControl, SplitConformal

EVEN = [1 / 3] * 3


@pytest.mark.parametrize(("rows", "least"), [(15, 0.0), (300, 0.26)])
def test_misses_cost_no_more_than_the_risk_and_not_much_less(field, rows, least):
    costs, spent = np.array([10, 1, 1]), []
    for _ in range(400):
        new, labels = field(200, EVEN)
        sets = RiskControl({0: 10}).calibrate(*field(rows, EVEN)).predict_set(new, 0.3)
        spent.append(np.mean(costs[labels] * ~sets[np.arange(200), labels]))
    assert least < np.mean(spent) < 0.3 + 2 * stats.sem(spent)


@pytest.mark.parametrize("unit", [1e-15, 1, 50_000])
def test_equal_costs_give_the_ordinary_sets_in_any_unit(draw, unit):
    known, (new, _) = draw(39), draw(300)
    control = RiskControl(dict.fromkeys(range(4), unit)).calibrate(*known)
    ordinary = SplitConformal().calibrate(*known).predict_set(new, 0.1)
    assert np.array_equal(control.predict_set(new, 0.1 * unit), ordinary)


def test_a_costly_class_needs_less_evidence(draw):
    known, labels = draw(500, 3)
    names = np.array(["blight", "rust", "healthy"])
    control = RiskControl({"blight": 20}, classes=names).calibrate(known, names[labels])
    assert control.predict_set([[0.05, 0.05, 0.9]], 0.3).tolist() == [[True, False, True]]


def test_adaptive_sets_regain_coverage_after_a_change(field):
    new, labels = field(3000, [0.9, 0.05, 0.05])
    p = SplitConformal().calibrate(*field(300, [0.1, 0.45, 0.45])).p_values(new)
    sets, levels = AdaptiveConformal(0.1).replay(p, labels)
    assert (p[np.arange(3000), labels] > 0.1).mean() < 0.6
    assert sets[np.arange(3000), labels].mean() == pytest.approx(0.9, abs=0.01)
    assert levels[0] == 0.1 > levels[100:].mean()


@pytest.mark.parametrize("stream", [[0.0], [1.0], [0.0] * 150 + [1.0] * 150])
def test_the_adaptive_bound_holds_at_every_moment_of_any_stream(stream):
    p = np.resize(stream, (3000, 1))
    sets, _ = AdaptiveConformal(0.1, step=0.05).replay(p, [0] * 3000)
    seen = np.arange(1, 3001)
    assert (np.abs(np.cumsum(~sets) / seen - 0.1) <= (0.9 + 0.05) / (0.05 * seen)).all()


def test_replay_equals_predicting_and_updating_in_turn(rng):
    p, labels = rng.random((200, 3)), rng.integers(0, 3, 200)
    live, replayed = AdaptiveConformal(0.2), AdaptiveConformal(0.2)
    for row, label, expected in zip(p, labels, replayed.replay(p, labels)[0], strict=True):
        found = live.predict_set(row)
        assert np.array_equal(found, expected)
        live.update(covered=found[label])
    assert live.level == replayed.level
