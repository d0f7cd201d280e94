"""What a check concludes."""

from dataclasses import dataclass, field
from enum import Enum


class Outcome(Enum):
    NOT_ATTEMPTED = "Not attempted"
    CRASHED = "Crashed"
    WRONG = "Not yet"
    RIGHT = "Right"


class Vague(str):
    """A message that says an answer is wrong without knowing which mistake it makes."""


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    message: str
    evidence: dict[str, str] = field(default_factory=dict)  # such as the input, and both results


class Rejected(Exception):
    """Ends a check early, with its verdict."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.message)
        self.verdict = verdict
