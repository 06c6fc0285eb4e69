"""What the options ask to be done with specialisation constants."""

from typing import TYPE_CHECKING, NamedTuple

from rewriter.driver.settings import Settings, listed

if TYPE_CHECKING:
    from rewriter.ir.spec_values import SpecValues


class Specialisation(NamedTuple):
    """The new defaults for one shader, and whether its constants are then frozen."""

    values: "SpecValues"
    freezes: bool

    @property
    def unapplied(self) -> list[str]:
        """The values that no constant has taken, each as its option."""
        return [f"--set-spec-const-default-value '{pair}'" for pair in self.values.unapplied]


def specialisation_for(settings: Settings, filename: str) -> Specialisation | None:
    """Return what is to be done with a shader's specialisation constants, if anything is."""
    texts = settings.options.get("set_spec_const_default_value", ())
    freezes = settings.options.get("freeze_spec_const", False)
    if not (texts or freezes):
        return None
    from rewriter.ir.spec_values import SpecValues, pairs_in

    return Specialisation(SpecValues(pairs_in(listed(texts)), filename), freezes)
