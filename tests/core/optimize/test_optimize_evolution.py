import itertools
import pickle

import numpy as np
import pytest

from oppcore import Problem
from oppcore.optimize import OPPOSITIONS, DifferentialEvolution, trace

BOWL = Problem(lambda X: (X[:, 0] - 1) ** 2 + 2 * (X[:, 1] - X[:, 0]) ** 2, [(-6, 10), (-9, 7)])
CONE = Problem(lambda X: np.abs(X - 1).sum(axis=1), [(-3, 10)] * 5)


def jumps(opposition):
    """Each jump after the opening one, with the population it was made from."""
    steps = itertools.pairwise(trace(CONE, opposition, 3_000)[1:-1])
    found = [(before.population, after) for before, after in steps if after.step == "jump"]
    assert len(found) > 5
    return found


def test_every_opposition_starts_from_the_same_population():
    assert len({DifferentialEvolution(BOWL.bounds, name).ask().tobytes() for name in OPPOSITIONS}) == 1


def test_offspring_come_from_three_other_members():
    for seed in range(20):
        search = DifferentialEvolution([(0, 1)], None, population_size=4, seed=seed)
        parents = search.ask().ravel()
        search.tell(parents)
        for row, child in enumerate(search.ask().ravel()):
            mutants = [a + (b - c) / 2 for a, b, c in itertools.permutations(np.delete(parents, row))]
            allowed = [x if 0 <= x <= 1 else (parents[row] + (x > 1)) / 2 for x in mutants]
            assert np.isclose(child, allowed).any()


def test_type1_opens_with_opposites_within_the_bounds():
    start, jump = trace(BOWL, "type1", 72)
    assert jump.opposites == pytest.approx([4, -2] - start.population)


def test_type1_jumps_within_the_range_and_keeps_the_fittest():
    for population, jump in jumps("type1"):
        assert jump.opposed == pytest.approx(population)
        assert jump.opposites == pytest.approx(population.min(axis=0) + population.max(axis=0) - population)
        both = CONE(np.concatenate([population, jump.opposites]))
        assert np.sort(jump.values) == pytest.approx(np.sort(both)[: len(population)])


def test_type1_jumps_after_three_generations_in_ten():
    steps = [record.step for record in trace(CONE, "type1", 40_000)]
    assert steps.count("jump") / steps.count("evolve") == pytest.approx(0.3, abs=0.05)


def test_quasi_lands_between_the_middle_and_the_mirror_image():
    for population, jump in jumps("quasi"):
        middle = (population.min(axis=0) + population.max(axis=0)) / 2
        share = (jump.opposites - middle) / (middle - population)
        assert -1e-3 < share.min() < 0.2 and 0.8 < share.max() < 1 + 1e-3


def test_centroid_mirrors_in_the_mean_and_stays_in_range():
    for population, jump in jumps("centroid"):
        low, high = population.min(axis=0), population.max(axis=0)
        mirrored = 2 * population.mean(axis=0) - population
        inside = (low <= mirrored) & (mirrored <= high)
        assert jump.opposites[inside] == pytest.approx(mirrored[inside])
        assert np.all((low <= jump.opposites) & (jump.opposites <= high))


def test_random_jumps_ignore_the_member():
    pairs = []
    for population, jump in jumps("random"):
        low, width = population.min(axis=0), np.ptp(population, axis=0)
        pairs.append([((points - low) / width).ravel() for points in (jump.opposed, jump.opposites)])
    before, after = np.concatenate(pairs, axis=1)
    assert after.min() >= 0 and after.max() <= 1
    assert abs(np.corrcoef(before, after)[0, 1]) < 0.1


@pytest.mark.parametrize("seed", range(5))
def test_type2_gives_the_worse_members_the_opposite_output(seed):
    # Tight bounds would clip some opposites, so the minimum (0) is central and the bowl round.
    bowl = Problem(lambda X: ((X - 0.1) ** 2).sum(axis=1), [(-5, 5)] * 2)
    # Enough members that one is within the trust region of the minimum.
    search = DifferentialEvolution(bowl.bounds, "type2", population_size=100, seed=seed)
    search.tell(bowl(search.ask()))
    start = search.snapshot()
    search.tell(bowl(search.ask()))
    jump = search.snapshot()
    highest = start.values.max()
    assert np.sort(bowl(jump.opposed)) == pytest.approx(np.sort(start.values[start.values > highest / 2]))
    assert bowl(jump.opposites) == pytest.approx(0 + highest - bowl(jump.opposed), abs=1e-6)


def test_a_settled_population_restarts_and_the_best_is_kept():
    records = trace(BOWL, "type2", 3_000)
    restart = next(record for record in records[1:] if record.step == "start")
    assert restart.values.min() > 1e-3
    assert restart.best_x == pytest.approx(1)


@pytest.mark.parametrize("opposition", ["type1", "type2"])
def test_asking_one_at_a_time_makes_the_same_search(opposition):
    search = DifferentialEvolution(CONE.bounds, opposition, seed=3)
    for _ in range(400):
        search.tell(CONE(search.ask(limit=1)))
    assert search.best_x.tolist() == trace(CONE, opposition, 400, seed=3)[-1].best_x.tolist()


def test_misuse_leaves_the_search_intact():
    search = DifferentialEvolution(BOWL.bounds)
    with pytest.raises(ValueError, match="call ask"):
        search.tell([1.0])
    points = search.ask()
    with pytest.raises(ValueError, match="for 36 points"):
        search.tell([1.0])
    assert search.ask().tolist() == points.tolist()
    search.tell(BOWL(points))
    with pytest.raises(ValueError, match="call ask"):
        search.tell(BOWL(points))
    assert search.evaluations == 36


def test_a_pickled_search_resumes_and_does_not_grow():
    search = DifferentialEvolution(CONE.bounds)
    rng = np.random.default_rng(0)
    sizes = []
    for budget in (1_000, 10_000):
        while search.evaluations < budget:
            search.tell(rng.random(len(search.ask())))
        sizes.append(len(pickle.dumps(search)))
    assert sizes[1] < 1.5 * sizes[0]
    assert pickle.loads(pickle.dumps(search)).ask().tolist() == search.ask().tolist()
