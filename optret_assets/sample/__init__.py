"""Which contracts are held, over which periods, and what they return."""
