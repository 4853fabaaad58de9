"""Which way engines are accounted for on this machine: by cgroups, or by walking /proc."""

from gamed.engines.accounting import cgroups, cores
from gamed.engines.accounting.process_group import ProcessGroup
from gamed.engines.accounting.process_tree import without_cgroup


def has_cgroups() -> bool:
    """Whether each engine gets a cgroup on this machine."""
    return not isinstance(cgroups.parent_of_engines(), cgroups.NoCgroup)


def new_group(*, sandboxed: bool) -> ProcessGroup:
    """Make the group for the processes of an engine that is about to start. Raises OSError."""
    parent = cgroups.parent_of_engines()
    if isinstance(parent, cgroups.NoCgroup):
        return without_cgroup(sandboxed=sandboxed)
    return cgroups.Cgroup(parent)


def matches_at_once(wanted: int | None, cores_each: int) -> int:
    """How many matches to play at once, given the number that the user `wanted`, if any.

    By default each match has cores to itself. Sharing cores is allowed only with cgroups, since
    without them an engine's wait for a core can't always be measured.
    """
    fitting = max(1, cores.count() // cores_each)
    return wanted if wanted and (wanted <= fitting or has_cgroups()) else fitting


def describe() -> str:
    """A sentence for the log, which says how engines are accounted for."""
    parent = cgroups.parent_of_engines()
    if isinstance(parent, cgroups.NoCgroup):
        return (
            f"Engines have no cgroup ({parent}), so a match of them waits for a free core, of "
            f"which gamed has {cores.count()}."
        )
    return f"Each engine is accounted for in a cgroup of its own, under {parent}."
