"""`doit install`: puts the wheels into a user's environment, and keeps them there."""
