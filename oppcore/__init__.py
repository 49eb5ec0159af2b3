"""Type-II opposites: mine them from samples, learn them with fuzzy rules, and measure the result.

>>> import oppcore as oc
>>> X, y = oc.get_problem("f4").sample(100, seed=0)
>>> round(float(oc.OppositeLearner().fit(X, y).opposite([600], [600**2])[0, 0]))
800
"""

# Imported on first use: scikit-learn alone would add over a second to every launch.
lazy from oppcore import experiments
lazy from oppcore.analysis.evaluation import evaluate
lazy from oppcore.analysis.runs import Run
lazy from oppcore.experiments import compare, summarize
lazy from oppcore.fuzzy.cmeans import fuzzy_cmeans
lazy from oppcore.fuzzy.regressors import ETSRegressor, FCMRegressor, SELMRegressor
lazy from oppcore.io.reading.reader import read_table
lazy from oppcore.learners.default.regressor import RuleRegressor
lazy from oppcore.opposites.learner import OppositeLearner
lazy from oppcore.opposites.methods import METHODS
lazy from oppcore.opposites.mining import mine_opposites
lazy from oppcore.opposites.schemes import SCHEMES, opposite_outputs, type1_opposite
lazy from oppcore.optimize import DifferentialEvolution, minimize, opposed_population
lazy from oppcore.problems.catalogue import MULTI_OUTPUT_PROBLEMS, PROBLEMS, get_problem
lazy from oppcore.problems.dataset import Dataset
lazy from oppcore.problems.problem import Problem
lazy from oppcore.problems.sampling import DESIGNS
lazy from oppcore.problems.timeline import CHANGES, ProblemChange, Timeline

__all__ = [
    "CHANGES",
    "DESIGNS",
    "METHODS",
    "MULTI_OUTPUT_PROBLEMS",
    "PROBLEMS",
    "SCHEMES",
    "Dataset",
    "DifferentialEvolution",
    "ETSRegressor",
    "FCMRegressor",
    "OppositeLearner",
    "Problem",
    "ProblemChange",
    "RuleRegressor",
    "Run",
    "SELMRegressor",
    "Timeline",
    "compare",
    "evaluate",
    "experiments",
    "fuzzy_cmeans",
    "get_problem",
    "mine_opposites",
    "minimize",
    "opposed_population",
    "opposite_outputs",
    "read_table",
    "summarize",
    "type1_opposite",
]
