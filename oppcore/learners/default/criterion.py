"""What decides between simple and accurate rules.

The *loss* of rules is their squared distance from the regression's mean, summed over the rows, in units of the
predictive variance. Their *size* counts what a reader must take in. The learner minimizes loss + penalty · size.
"""

# Below Akaike's 2, since the regression has removed most of the noise. A curve needs few rules at any penalty.
CURVE_PENALTY, SURFACE_PENALTY = 0.05, 0.5
CURVE_RULE_SIZE, SURFACE_RULE_SIZE = 3, 8  # of a premise and its words, in coefficients; a surface's has several terms
RELATIVE_ACCURACY = 2e-8  # of the output's range: the least standard deviation, near the square root of rounding error
MIN_MASS = 200  # fewer rows count as so many, or rules could stray from the regression by much of the noise
HYSTERESIS = 2.0  # a stream changes its rules only for a gain of this many times the cost
