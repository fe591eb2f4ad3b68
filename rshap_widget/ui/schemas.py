"""``python -m rshap_widget.ui.schemas protocol|review`` prints a JSON schema."""

import json
import sys
from typing import Any

from rshap_widget.question.frozen import Frozen
from rshap_widget.question.value_functions import SamplerName
from rshap_widget.review.record import Record
from rshap_widget.session import commands as do
from rshap_widget.ui.document import DocumentView
from rshap_widget.ui.tabs import Part
from rshap_widget.ui.views.chart import ChartView
from rshap_widget.ui.views.file import FileView
from rshap_widget.ui.views.groups import GroupsView
from rshap_widget.ui.views.kept import KeptView, StillView
from rshap_widget.ui.views.outcome import OutcomeView
from rshap_widget.ui.views.plan import PlanView
from rshap_widget.ui.views.question import EditorsView, HeaderView
from rshap_widget.ui.views.reply import Reply
from rshap_widget.ui.views.status import StatusView


class SeatSnapshots(Frozen):
    """The traits of a seat. Each is ``None`` until it is first known."""

    revision: int
    progress: str
    """What is taking a while, and how far it has come. Blank if nothing is."""
    figures: dict[Part, str]
    """The model of each bqplot figure."""
    header: HeaderView | None
    editors: EditorsView | None
    plan: PlanView | None
    groups: GroupsView | None
    outcome: OutcomeView
    attribution: ChartView
    reward: ChartView
    status: StatusView | None
    file: FileView | None
    kept: KeptView | None
    still: StillView | None


class Protocol(Frozen):
    """Everything that passes between the kernel and the browser."""

    request: do.Request
    reply: Reply
    seat: SeatSnapshots
    document: DocumentView
    sampler: SamplerName


def schema(name: str) -> dict[str, Any]:
    if name == "protocol":
        return Protocol.model_json_schema(mode="serialization")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Record.model_json_schema()}


if __name__ == "__main__":
    print(json.dumps(schema(sys.argv[1]), indent=2))
