"""From a teacher and static vectors to one lookup table."""
