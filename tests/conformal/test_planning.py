import numpy as np
import pytest
from scipy import stats

from adaptshot.conformal import CoverageLaw, alpha_for, labels_for
from adaptshot.errors import InputError


@pytest.mark.parametrize(
    ("n", "alpha", "k"),
    [(1, 0.5, 1), (9, 0.1, 1), (19, 0.1, 2), (3, 0.5, 2), (4, 0.9, 4), (10**5, 0.05, 5000)],
)
def test_the_law_equals_scipys_beta_and_beta_binomial(n, alpha, k):
    law, beta = CoverageLaw(n, alpha), stats.beta(n + 1 - k, k)
    counts, edges = stats.betabinom(70, n + 1 - k, k), np.linspace(0, 1, 21)
    assert law.mean == pytest.approx(beta.mean())
    assert law.chance_of(1 - alpha) == pytest.approx(beta.sf(1 - alpha))
    for confidence in (0.5, 0.95, 0.9999):
        assert law.interval(confidence) == pytest.approx(beta.interval(confidence), abs=1e-6)
    assert law.chances(edges) == pytest.approx(np.diff(beta.cdf(edges)), abs=1e-7)
    assert law.measured(70) == pytest.approx(counts.pmf(range(71)), abs=1e-9)
    assert law.interval(tested=70) == pytest.approx(np.divide(counts.interval(0.95), 70))
    assert law.chances([0, 0.905, 1], tested=70) == pytest.approx([counts.cdf(63), counts.sf(63)])


@pytest.mark.parametrize("n", [0, 8])
def test_with_too_few_rows_coverage_is_always_full(n):
    law = CoverageLaw(n, 0.1)
    assert (law.mean, law.chance_of(0.999)) == (1, 1)
    assert law.interval() == law.interval(tested=50) == (1, 1)
    assert law.chances([0, 0.5, 1]).tolist() == [0, 1]


@pytest.mark.parametrize("n", [29, 100, 5000])
def test_alpha_for_rejects_as_many_ranks_as_the_confidence_allows(n):
    k = CoverageLaw(n, alpha_for(n, 0.9, confidence=0.95)).rejected
    assert stats.beta(n + 1 - k, k).sf(0.9) >= 0.95 > stats.beta(n - k, k + 1).sf(0.9)


def test_alpha_for_says_how_many_rows_it_would_take():
    with pytest.raises(InputError, match="at least 29"):
        alpha_for(28, 0.9)


@pytest.mark.parametrize(("alpha", "tolerance"), [(0.1, 0.05), (0.05, 0.01), (0.1, 0.5)])
def test_labels_for_is_enough_and_so_is_any_larger_count(alpha, tolerance):
    def chance(n):
        return CoverageLaw(n, alpha).chance_of(1 - alpha - tolerance)

    n = labels_for(alpha, tolerance=tolerance)
    assert all(chance(more) >= 0.95 for more in range(n, n + 100))
    fewer = n - round(1 / alpha)
    assert fewer < 0 or chance(fewer) < 0.95
