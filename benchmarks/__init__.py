"""Speed, as ratios measured side by side in one run. See docs/benchmarks.md."""
