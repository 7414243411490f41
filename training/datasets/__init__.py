"""A reader for each layout that users' data comes in, and the command that prepares it."""
