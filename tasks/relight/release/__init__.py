"""From finished builds to users: carrying a build over, summing it up, and publishing."""
