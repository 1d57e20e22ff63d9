"""Speed and memory against the peers, as ratios within one run. docs/performance.md gives the method."""
