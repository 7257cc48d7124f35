"""The artifact folder: its layout, stamps, stored state and migrations."""
