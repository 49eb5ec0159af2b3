"""A package, so that the benchmarks find tests.browser.serving even beside an installed one called tests."""
