"""The fast and careful linear algebra behind the formulas. Nothing here checks its arguments."""
