"""One function for each command, from input paths to a finished run."""
