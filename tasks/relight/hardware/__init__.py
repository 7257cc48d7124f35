"""Graphics cards, their detection, and which variant fits a machine."""
