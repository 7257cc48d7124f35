"""`doit install`: wheels into an environment of the user's, and keeping them there."""
