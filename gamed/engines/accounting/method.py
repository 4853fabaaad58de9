"""Which way engines are accounted for on this machine: by cgroups, or by walking /proc."""

from gamed.engines.accounting import cgroups, cores
from gamed.engines.accounting.process_group import ProcessGroup
from gamed.engines.accounting.process_tree import without_cgroup


def has_cgroups() -> bool:
    return not isinstance(cgroups.parent_of_engines(), cgroups.NoCgroup)


def new_group(*, sandboxed: bool) -> ProcessGroup:
    """What follows the processes of an engine that is about to start. Raises OSError."""
    parent = cgroups.parent_of_engines()
    if isinstance(parent, cgroups.NoCgroup):
        return without_cgroup(wrapped=sandboxed)
    return cgroups.Cgroup(parent)


def matches_at_once(wanted: int | None, cores_each: int) -> int:
    """By default each match has cores of its own. With no cgroups it must have them."""
    fitting = max(1, cores.count() // cores_each)
    return wanted if wanted and (wanted <= fitting or has_cgroups()) else fitting


def describe() -> str:
    """A sentence for the log."""
    parent = cgroups.parent_of_engines()
    if isinstance(parent, cgroups.NoCgroup):
        return (
            f"Engines have no cgroup ({parent}), so a match of them waits for a free core, of "
            f"which gamed has {cores.count()}."
        )
    return f"Each engine is accounted for in a cgroup of its own, under {parent}."
