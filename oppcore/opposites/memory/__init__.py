"""Which samples a learner still trusts. It needs only the samples, so it serves every method alike."""

from oppcore.opposites.memory.trust import Change, Memory, as_memory

__all__ = ["Change", "Memory", "as_memory"]
