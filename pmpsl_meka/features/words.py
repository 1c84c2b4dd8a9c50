"""Text to words and Porter stems."""

import re
import unicodedata

#: What stands between two abstracts in a protein's text. No phrase is matched across a blank line.
ABSTRACT_BREAK = "\n\n"

_WORD = re.compile(r"[^\W_]+")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")


def words(text: str) -> list[str]:
    """The runs of letters and digits, in lower case. Ligatures and superscripts become plain characters."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())


class Stems(dict[str, str]):
    """Each word's stem, worked out on first use. The stemmer has state, so a thread needs its own."""

    def __init__(self) -> None:
        from snowballstemmer import stemmer

        self._stem = stemmer("porter").stemWord

    def __missing__(self, word: str) -> str:
        # Porter's rules leave nothing of the word "s".
        stem = self[word] = self._stem(word) or word
        return stem

    def of(self, text: str) -> list[str]:
        """The stems of a text, in order."""
        return list(map(self.__getitem__, words(text)))

    def by_abstract(self, text: str) -> list[list[str]]:
        """The stems of each abstract in a text."""
        return [self.of(abstract) for abstract in _BLANK_LINE.split(text)]
