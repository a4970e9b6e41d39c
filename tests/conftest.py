"""Shared settings. Property tests are seeded, and keep nothing between runs."""

import matplotlib
from hypothesis import settings

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=15)
settings.load_profile("seeded")
