"""The four benchmarks, their settings and their published figures."""
