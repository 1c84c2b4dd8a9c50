"""Carrying out one of Meka's command lines."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.datasets import Floats
from ...core.errors import InputError
from ...core.parallel import limit_cores
from ...core.results import Study
from ...java.runtime import as_shell_line, java_command, versions
from ..experiment import Experiment
from ..folds import tested_rows
from ..outputs import protect
from ..run_folder import RunFolder
from ..study import Conduct
from .experiment import MekaExperiment
from .flags import Flags, parse_flags
from .output import printed, write_predicted
from .planning import plan_command


@dataclass(eq=False, repr=False)
class MekaStudy(Study):
    """``output`` is the text that Meka prints. There is no run unless rows with known labels were tested."""

    output: str = ""

    def to_dict(self) -> dict[str, object]:
        return super().to_dict() | {"output": self.output}

    def __str__(self) -> str:
        return self.output


class MekaConduct(Conduct):
    words: Sequence[str] = ()

    def hand_over(self, experiment: Experiment, folder: RunFolder) -> None:
        folder.update(versions=versions(), java_command=as_shell_line(java_command(self.words)))

    def carry_out(self, words: Sequence[str], fast: bool) -> MekaStudy:
        self.words, flags = words, parse_flags(words)
        given = flags.given
        outputs = given.get("d"), given.get("predictions")
        protect([(outputs[0], "a model"), (outputs[1], "data")], map(given.get, "tTl"))
        experiment = plan_command(flags, fast)
        tested = experiment.data[tested_rows(experiment.folding.folds)]
        if not len(tested) and (outputs[1] or not outputs[0]):
            raise InputError("this split leaves no rows on one side, which is of use only with -d FILE")
        if tested.unknown is not None and tested.unknown.all() and not any(outputs) and flags.verbosity < 5:
            raise InputError("the test rows have no labels to score: give -predictions FILE or -verbosity 5")
        with limit_cores(1 if experiment.carried else None):
            if len(tested) and tested.unknown is None:
                done = self.study([experiment])
                study, found = MekaStudy(done.runs, done.folder, done.notes), done.runs[0].predictions
                assert found is not None and found.scores is not None
                scores = found.scores
            else:
                study = MekaStudy([], notes=experiment.notes())
                scores = experiment.score_fold(experiment.folding.folds[0])
            parts = _write(experiment, flags, scores, study.notes)
        study.output = "\n\n".join(([printed(experiment, flags, scores)] if len(tested) else []) + parts)
        return study


def _write(experiment: MekaExperiment, flags: Flags, scores: Floats, notes: list[str]) -> list[str]:
    """Write the files of -predictions and -d, and say so."""
    said, folds = [], experiment.folding.folds
    if path := flags.given.get("predictions"):
        write_predicted(path, experiment.data[tested_rows(folds)], np.asarray(scores >= 0.5))
        said.append(f"Predictions saved to: {path}")
        if flags.threshold != 0.5:
            notes.append(f"As in Meka, {path} has the labels that score 0.5 or more, whatever the threshold.")
    if path := flags.given.get("d"):
        experiment.last_model().save_meka_model(path)
        said.append(f"Model saved to: {path}")
        if len(folds[-1].held) and not flags.given.keys() & {"T", "l"}:
            notes.append(
                f"As in Meka, {path} learnt from only {len(folds[-1].train):,} of {len(experiment.data):,} "
                "rows. For all of them, give -split-percentage 100 and no -x."
            )
    return said
