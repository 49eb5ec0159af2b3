"""The kinds of opposition. An entry added here appears in the menus, the benchmark and the shared tests."""

from dataclasses import dataclass

from oppcore.checks import look_up
from oppcore.optimize.jumps import CentroidJumper, Jumper, MirrorJumper, QuasiJumper, RandomJumper
from oppcore.optimize.type2 import OutputJumper


@dataclass(frozen=True)
class Opposition:
    """One way for a population to jump.

    Parameters
    ----------
    name, label, summary : str
        Its key, its name in menus, and one sentence about it.
    jumper : type
        A subclass of `Jumper`, which decides when to jump and where to.
    """

    name: str
    label: str
    summary: str
    jumper: type[Jumper]


OPPOSITIONS = {
    opposition.name: opposition
    for opposition in (
        Opposition("none", "Plain DE", "Differential evolution without jumps.", Jumper),
        Opposition("type1", "Type-I", "Mirror each input in the population's range.", MirrorJumper),
        Opposition("quasi", "Quasi", "Land between the range's middle and the mirror image.", QuasiJumper),
        Opposition("centroid", "Centroid", "Mirror each input in the population's mean.", CentroidJumper),
        Opposition("type2", "Type-II", "Send worse members to where the output is opposite.", OutputJumper),
        Opposition("random", "Random jumps", "The control: jump to random points in range.", RandomJumper),
    )
}


def get_opposition(opposition: str | Opposition | None) -> Opposition:
    """The entry with this name. None means "none", and an `Opposition` of your own passes through.

    Parameters
    ----------
    opposition : str, Opposition or None

    Returns
    -------
    Opposition
    """
    if isinstance(opposition, Opposition):
        return opposition
    return look_up(OPPOSITIONS, "none" if opposition is None else opposition, "opposition")
