"""One short function for each command. Each imports its work when it runs, to keep ``--help`` quick."""
