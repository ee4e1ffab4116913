"""The base of every lab that decodes. Pins, edits, comparison and the verdict come with it."""

from abc import abstractmethod
from dataclasses import replace
from functools import lru_cache
from typing import Any

from engine.core.case import Case
from engine.core.options import Checked, from_mapping
from engine.core.run import Run
from engine.inference.table import default_decoder, run_decoder
from engine.tasks.table import task_named
from explorer.labs.lab import Lab, Session, Views
from explorer.labs.state import LabState


@lru_cache(maxsize=4)
def loaded_model(task: str, name: str | None) -> Any:
    return task_named(task).load(name)


class DecodingLab(Lab):
    @abstractmethod
    def views(self, case: Case, run: Run, state: LabState) -> Views:
        """The pictures of a run. `searches.search_views` has those of the general searches."""

    def options(self) -> type[Checked]:
        return task_named(self.task).options if self.task else Checked

    def typed_case(self, state: LabState) -> Case:
        """The case for `state.text`. Score files and corpora do not come through here."""
        options = from_mapping(self.options(), state.options)
        return task_named(self.task).case(loaded_model(self.task, state.model), state.text or "", options)

    def open(self, state: LabState) -> Session:
        free = self.typed_case(state)
        case = replace(free, scores=free.scores.constrained(state.constraints))
        decoder = state.decoder or case.decoder or default_decoder(case.scores)
        run = run_decoder(case.scores, decoder, state.settings, record=True)
        return Session(self.views(case, run, state), case.text, state.model or "", decoder, case, run, free)
