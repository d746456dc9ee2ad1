"""The ready-made Python libraries. Each module has VERSION and `settings(problem, threads)`."""
