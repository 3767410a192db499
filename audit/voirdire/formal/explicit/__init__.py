"""What the designs that are explored state by state share: reading, judging, traces and simulation."""

from voirdire.formal.explicit.judging import Claim, Inquiry
from voirdire.formal.explicit.settings import Settings, read_settings, refuse_blank
from voirdire.formal.explicit.syntax import Language, Source, with_suffix
from voirdire.formal.explicit.systems import Move, Stepper, System

__all__ = [
    "Claim",
    "Inquiry",
    "Language",
    "Move",
    "Settings",
    "Source",
    "Stepper",
    "System",
    "read_settings",
    "refuse_blank",
    "with_suffix",
]
