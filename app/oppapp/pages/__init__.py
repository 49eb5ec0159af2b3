"""The pages of the dashboard. Each is built when it is first opened."""
