"""`port`: rewrites the CUDA-only code that it can prove safe to change, and lists the rest."""
