"""The default learner: a regression of each output, projected on the simplest rules that are as good within the noise.

`learner` is the entry point. `curve` fits the rules for one input, and `surface` those for several inputs or outputs.

References
----------
Piironen, Paasiniemi and Vehtari (2020), Projective inference in high-dimensional problems. Electronic Journal of
Statistics 14, 2155–2197.
"""
