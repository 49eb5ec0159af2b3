"""Schemes, mining, and the learner with its two strategies: solved and mined."""
