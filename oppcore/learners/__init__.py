"""Rule learners that are built on the statistical model."""
