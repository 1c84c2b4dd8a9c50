"""The plain types, errors, limits and options that every other package builds on."""
