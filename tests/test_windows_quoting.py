"""Command lines for Windows, where cmd reads the line before the program splits it."""

import pytest

from pmpsl_meka.java.runtime import cmd_line


@pytest.mark.parametrize(
    ("word", "at_prompt", "in_file"),
    [
        (r"C:\data\gneg.arff", r"C:\data\gneg.arff", None),
        ("", '""', None),
        (r"C:\jars\*", r'"C:\jars\*"', None),
        (r"R&D^(2)\a|b.arff", r'"R&D^(2)\a|b.arff"', None),
        ("[2.5,3.5]", '"[2.5,3.5]"', None),
        ("my folder\\", r'"my folder\\"', None),
        ("%TEMP% 60%", '^%"TEMP"^%" 60"^%', '"%%TEMP%% 60%%"'),
        ('-A "x & 5%"', r'^"-A \^"x ^& 5^%\^"^"', r'^"-A \^"x ^& 5%%\^"^"'),
    ],
)
def test_words_reach_the_program_unchanged(word, at_prompt, in_file):
    assert cmd_line(["java", word]) == f"java {at_prompt}"
    assert cmd_line(["java", word], in_file=True) == f"java {in_file or at_prompt}"
