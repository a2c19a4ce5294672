"""A list of if-then rules, each bred by a genetic algorithm."""

from collections.abc import Sequence

import numpy as np
from scipy.special import rel_entr
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ecgsig.arrays import Floats, Ints, Mask

from ._base import Seed, TableClassifier

QUANTILES = np.r_[0.01, 0.02, 0.035, np.linspace(0.05, 0.95, 19), 0.965, 0.98, 0.99]
"""Where thresholds may lie. They are denser in the tails, where rare classes are."""
MUTATION_RATE = 0.2
ALWAYS = 0
"""The gene that tests nothing, with which a rule can be shorter than its chromosome."""


class GeneticRuleClassifier(TableClassifier):
    """An ordered list of rules such as ``x3 > 0.4 and x7 <= 12``; the first that matches a row decides.

    The paper names a genetic algorithm and gives no detail. This one is iterative rule learning: breed one
    rule, remove the rows that it covers, and repeat until no rule pays. A chromosome is a set of threshold
    conditions, bred by tournaments, uniform crossover and mutation, and the best always survives. Fitness is
    the log-likelihood that the rule gains for its class, times its precision, less the description length of
    its conditions, which keeps it from fitting noise. A missing value meets no condition.

    Parameters
    ----------
    population, generations
        The size of the search for each rule.
    max_conditions, max_rules
        The most conditions in a rule, and rules in the list.
    random_state
        A seed, which makes the result repeatable.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.GeneticRuleClassifier(generations=10, random_state=0)
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def __init__(
        self,
        *,
        population: int = 100,
        generations: int = 40,
        max_conditions: int = 4,
        max_rules: int = 40,
        random_state: Seed = None,
    ) -> None:
        self.population = population
        self.generations = generations
        self.max_conditions = max_conditions
        self.max_rules = max_rules
        self.random_state = random_state

    def describe(self, names: Sequence[str] | None = None) -> list[str]:
        """The rules in words, with `names` for the columns."""
        check_is_fitted(self)
        if len(self.classes_) == 1:
            return [f"otherwise {self.classes_[0]}"]
        if names is None:
            names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        answers = self.classes_[self.answers_.argmax(axis=1)]
        lines = []
        for rule, answer in zip(self.rules_, answers, strict=False):
            tests = (f"{names[column]} {'>' if above else '<='} {limit:g}" for column, above, limit in rule)
            lines.append(f"if {' and '.join(tests)} then {answer}")
        return [*lines, f"otherwise {answers[-1]}"]

    def _fit(self, X: Floats, y: Ints) -> None:
        rng = check_random_state(self.random_state)
        conditions = [
            (column, above, float(limit))
            for column, values in enumerate(X.T)
            for limit in _thresholds(values)
            for above in (False, True)
        ]
        # Sets of rows are bit strings, so that a rule's cover is a few ANDs and a count of bits.
        covers = np.array([_bits(_meets(X, rule)) for rule in ([], *([one] for one in conditions))])
        left = np.array([_bits(y == k) for k in range(len(self.classes_))])
        self.rules_: list[list[tuple[int, bool, float]]] = []
        counts = []
        while conditions and len(self.rules_) < self.max_rules:
            genes = self._breed(covers, left, rng)
            if not len(genes):
                break
            cover = np.bitwise_and.reduce(covers[genes])
            self.rules_.append([conditions[gene - 1] for gene in genes])
            counts.append(_size(left & cover))
            left &= ~cover
        smoothed = np.array([*counts, _size(left)]) + np.bincount(y) / len(y)
        self.answers_ = smoothed / smoothed.sum(axis=1, keepdims=True)

    def _breed(self, covers: Ints, left: Ints, rng: np.random.RandomState) -> Ints:
        """The genes of the fittest rule for the rows `left`, or none if no rule pays."""
        price = np.log(len(covers)) / 2

        def fitness(rules: Ints) -> Floats:
            return _merit(np.bitwise_and.reduce(covers[rules], axis=1), left) - price * (rules != ALWAYS).sum(
                axis=1
            )

        # New genes are drawn by their merit alone, with a floor for those that only work together.
        appeal = _merit(covers, left) ** 2 + 1e-3
        appeal[ALWAYS] = appeal.sum()
        shape = (self.population, self.max_conditions)
        fresh = rng.choice(len(covers), (self.generations + 1, *shape), p=appeal / appeal.sum())
        rules = fresh[0]
        for mutations in fresh[1:]:
            scores = fitness(rules)
            rivals = rng.randint(self.population, size=(2, 2, self.population))
            mothers, fathers = rules[np.where(scores[rivals[0]] >= scores[rivals[1]], *rivals)]
            children = np.where(rng.uniform(size=shape) < 0.5, mothers, fathers)
            children = np.where(rng.uniform(size=shape) < MUTATION_RATE, mutations, children)
            children[0] = rules[scores.argmax()]
            rules = children
        scores = fitness(rules)
        return np.setdiff1d(rules[scores.argmax()] if scores.max() > 0 else [ALWAYS], ALWAYS)

    def _proba(self, X: Floats) -> Floats:
        matches = [_meets(X, rule) for rule in (*self.rules_, [])]
        return self.answers_[np.argmax(matches, axis=0)]


def _thresholds(values: Floats) -> Floats:
    values = values[~np.isnan(values)]
    if not len(values):
        return values
    distinct = np.unique(values)
    at = np.unique(np.searchsorted(distinct, np.quantile(values, QUANTILES, method="lower")))
    at = at[at < len(distinct) - 1]
    return distinct[at] / 2 + distinct[at + 1] / 2


def _meets(X: Floats, rule: Sequence[tuple[int, bool, float]]) -> Mask:
    met = np.ones(len(X), dtype=bool)
    for column, above, limit in rule:
        met &= X[:, column] > limit if above else X[:, column] <= limit
    return met


def _bits(rows: Mask) -> Ints:
    return np.packbits(np.append(rows, np.zeros(-len(rows) % 64, dtype=bool))).view(np.uint64)


def _size(bits: Ints) -> Ints:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)


def _merit(covers: Ints, left: Ints) -> Floats:
    """Each cover's log-likelihood gain times its precision, for the class that it suits best."""
    sizes = _size(left)
    prior = sizes / max(sizes.sum(), 1)
    hits = np.column_stack([_size(covers & rows) for rows in left])
    covered = hits.sum(axis=1, keepdims=True)
    precision = hits / np.maximum(covered, 1)
    enriched = precision > prior
    precision = np.where(enriched, precision, prior)
    gain = covered * (rel_entr(precision, prior) + rel_entr(1 - precision, 1 - prior))
    gain[:, sizes.argmax()] = 0  # the commonest class is the answer when no rule matches
    return (gain * precision).max(axis=1)
