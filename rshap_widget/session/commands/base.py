"""What all commands have in common."""

from pydantic import ConfigDict

from rshap_widget.question.frozen import Frozen


class Command(Frozen):
    model_config = ConfigDict(json_schema_serialization_defaults_required=False)
