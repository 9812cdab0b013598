"""One module a topic. Each has `claims()`, and its recorded verdicts in `../recorded/`."""
