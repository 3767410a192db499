"""Observable and attention-directing BDI agents in CAN (Archibald, Calder, Sevegnani and Xu 2021)."""

from voirdire.formal.bdi.design import load

__all__ = ["load"]
