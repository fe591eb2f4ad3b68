"""Keep tab completion to the names that users should touch."""

from typing import ClassVar


class PublicNames:
    """A base for classes that users hold. The package itself may use their other members."""

    _public_names: ClassVar[tuple[str, ...]] = ()

    def __dir__(self) -> list[str]:
        return sorted(self._public_names)
