"""What was run and how to run it again, from the runs' records."""

from collections.abc import Iterable, Sequence

from ..core.results import Run, Study
from ..core.state import State
from .locations import tested_once

FREE_OF_CHOICE = "free of the choice"
_LISTED_VALUES = 24
_METRIC_MEANINGS = {
    "aiming": "the share of a protein's predicted locations that are true",
    "coverage": "the share of its true locations that are predicted",
    "accuracy": "the locations both true and predicted, over those that are either",
    "absolute true": "the proteins with exactly the right locations",
    "absolute false": "the share of all locations that are wrongly given or withheld",
}
_RETRIEVAL_MEANINGS = {
    "precision": "the share of all predicted locations that are true",
    "recall": "the share of all true locations that are predicted",
    "F": "the harmonic mean of precision and recall",
}
_LINE_MEANINGS = {
    "published": "the authors' result for the same k and the same proteins",
    "without component terms": "the same models, when tested proteins lose their cellular-component GO terms",
    "component term": "no learning: each cellular-component term names the nearest location at or above it",
    "logistic regression": "a linear model with a column for each GO term",
    FREE_OF_CHOICE: "each protein under the setting that is best on the other folds, so that it has no say",
    "ML-GKR": "Gaussian kernel regression, the engine of the pLoc predictors",
    "largest feature": "no learning: the locations whose feature is largest",
}


def heading(study: Study) -> str:
    names = [run.dataset or run.name for run in study.runs]
    return study.runs[0].name if len(names) == 1 else ", ".join(dict.fromkeys(names)) or "No runs"


def describe_test(options: State) -> str:
    cv = options.get("cv")
    tests = {"jackknife": "the jackknife", "test": "a separate test set", "split": "a split of the rows"}
    test = f"{cv:,}-fold cross-validation" if isinstance(cv, int) else tests.get(str(cv), "")
    return f"{test}, {options['repeats']:,} times" if options.get("repeats", 1) > 1 else test


def outline(study: Study) -> list[str]:
    """A few words each on the size of the study."""
    runs, parts = study.runs, []
    if len(runs) > 1:
        parts.append(_counted(len(runs), "run"))
    if len({run.dataset for run in runs}) == 1:
        metrics, rows = runs[0].metrics, tested_once(runs[0])
        parts += [
            _counted(len(rows) if rows else metrics.rows, "protein"),
            _counted(len(metrics.labels), "location"),
        ]
    tests = dict.fromkeys(describe_test(run.record.get("options", {})) for run in runs)
    return [part for part in (*parts, *(test and f"tested by {test}" for test in tests)) if part]


def _counted(count: int | None, thing: str) -> str:
    return f"{count:,} {thing}{('s' if count > 1 else '')}" if count else ""


def glossary(study: Study) -> dict[str, str]:
    """The words of the metrics table."""
    lines = {name.strip() for run in study.runs for name, _ in run.lines()[1:]}
    lines |= {FREE_OF_CHOICE} if study.free_of_choice else set()
    alone = {
        name: "the same models, given no other evidence" for name in sorted(lines) if name.endswith(" alone")
    }
    metrics = _METRIC_MEANINGS | (
        _RETRIEVAL_MEANINGS if any(run.metrics.retrieval for run in study.runs) else {}
    )
    return metrics | {name: meaning for name, meaning in _LINE_MEANINGS.items() if name in lines} | alone


def split_remarks(remarks: Iterable[str], minor: Sequence[Run]) -> tuple[list[str], list[str]]:
    """The remarks to show, and those to fold away because they concern only one of the ``minor`` runs."""
    starts, distinct = tuple(f"{run.name}: " for run in minor), dict.fromkeys(remarks)
    folded = [remark for remark in distinct if remark.startswith(starts)]
    return [remark for remark in distinct if remark not in folded], folded


def facts(study: Study) -> dict[str, dict[str, str]]:
    """Options, versions and checksums, each with all the values that it has among the runs."""
    records = [run.record for run in study.runs]
    several = len({run.dataset for run in study.runs}) > 1
    groups = {
        "Options": [item for record in records for item in record.get("options", {}).items()],
        "Versions": [
            item
            for record in records
            for item in ({"pmpsl-meka": record.get("package_version")} | record.get("versions", {})).items()
        ],
        "Input files, by SHA-256": [
            (f"{run.dataset} {role}" if several else role, checksum)
            for run in study.runs
            for role, checksum in run.record.get("inputs", {}).items()
        ],
    }
    return {name: merged for name, items in groups.items() if (merged := _merged(items))}


def _merged(items: Iterable[tuple[str, object]]) -> dict[str, str]:
    values: dict[str, dict[str, None]] = {}
    for key, value in items:
        if value is not None and key != "labels":  # the locations have sections of their own
            listed = value if isinstance(value, list | tuple) else [value]
            values.setdefault(key, {}).update(dict.fromkeys(map(str, listed)))
    return {
        key if " " in key else key.replace("_", " "): _listed(list(found)) for key, found in values.items()
    }


def _listed(values: list[str]) -> str:
    more = len(values) - _LISTED_VALUES
    return ", ".join(values[:_LISTED_VALUES]) + (f" and {more:,} more" if more > 0 else "")


def commands(study: Study) -> list[tuple[str, str]]:
    """Each command that repeats the study, after the words that introduce it."""
    if not study.runs:
        return []
    record = study.runs[0].record
    introductions = {
        "command": "This command made the results. Run again in the same place, it resumes them:"
    }
    if len(study.runs) == 1 and "export_command" in record:
        introductions["export_command"] = "This writes each fold's files for Meka, with a command for each:"
        introductions["java_command"] = "Meka's own command line then repeats the first fold:"
    elif len(study.runs) == 1:
        introductions["java_command"] = "Meka's own command line runs the same model on the folder's files:"
    return [(words, record[key]) for key, words in introductions.items() if record.get(key)]
