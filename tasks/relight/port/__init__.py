"""`doit port`: reads a training script, and rewrites what the target machine cannot run."""
