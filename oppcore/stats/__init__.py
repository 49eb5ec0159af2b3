"""The statistical model behind the default learner. docs/default-method.md has its equations and references."""
