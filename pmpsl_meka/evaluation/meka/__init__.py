"""Meka's own command line on our runner: its flags, its way of evaluating, and its output."""
