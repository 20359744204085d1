"""The secret scan: what must not leave this machine by accident, known by its name or its content."""

from git_gage.core.secrets.batches import scan_each
from git_gage.core.secrets.finding import FORBIDDEN, TOO_BIG, TOO_MANY, Finding
from git_gage.core.secrets.names import scan_name
from git_gage.core.secrets.scanner import BLOCK, MAX_FINDINGS, Scanner, scan

__all__ = [
    "BLOCK",
    "FORBIDDEN",
    "MAX_FINDINGS",
    "TOO_BIG",
    "TOO_MANY",
    "Finding",
    "Scanner",
    "scan",
    "scan_each",
    "scan_name",
]
