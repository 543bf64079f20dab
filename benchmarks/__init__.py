"""The lab's speed, measured beside a baseline. docs/performance.md gives the methods."""
