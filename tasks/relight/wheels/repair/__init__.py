"""Making a wheel self-contained and free of build paths."""
