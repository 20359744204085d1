"""Every reason for which a grant or a proof is refused. Receipts record these codes."""

from git_gage.core.errors import Refused

NEEDS_RATIFY = "needs_ratify"
_AGAIN = "Ask for it to be sent anew, with `git gage send --grant`."
_NEW_GRANT = "It needs a new grant from the repository's owner."

# Whoever holds the evidence can find these again.
_OF_THE_PROOF = {
    "bad_proof": ("its delegation proof is malformed, or its signature does not check", _AGAIN),
    "bad_grant": ("a grant in its chain is malformed, or its signature does not check", _NEW_GRANT),
    "forged_identity": ("a grant in its chain bears the id of another key than its own", "Do not rely on it."),
    "unbounded_grant": ("a grant in its chain is not tied to one valid path of one repository", _NEW_GRANT),
    "unknown_constraint": ("a grant in its chain has a condition that cannot be checked for mail", _NEW_GRANT),
    "wrong_parent": ("a sub-grant in its chain was made under another grant than the one above it", _NEW_GRANT),
    "not_delegable": ("the grant does not allow sub-grants", "Ask its issuer to add --scope identity:delegate."),
    "wider_grant": ("a sub-grant is wider than its parent, in path, scope or time", "Keep within the parent."),
    "wrong_holder": ("the grant was made to another key than the one that signed", "The signer needs their own."),
    "wrong_recipient": ("its delegation proof was made for another recipient", _AGAIN),
    "wrong_content": ("its delegation proof was made for other content", _AGAIN),
    "wrong_operation": ("its delegation proof was made for another operation", _AGAIN),
    "scope_denied": ("it needs a scope that was not granted", _NEW_GRANT),
    "outside_grant": ("it touches a path outside the granted one", "Only what lies under that path can be sent."),
    "grant_expired": ("the grant had expired", _NEW_GRANT),
    "grant_not_begun": ("the grant had not begun", "Check the clocks on both sides, then have it sent anew."),
    "grant_revoked": ("the grant, or one above it, is revoked", "`git gage grants` shows who revoked it, and when."),
}
# These rest on the content, or on the receiver's own records.
_OF_THE_RECEIVER = {
    "unsafe_change": (
        "it makes a change that no grant covers: a symlink, a submodule, a new executable, a file that git or "
        "git-gage obeys, or a name that is not the same on every system",
        "Have that change left out, or made by the owner.",
    ),
    "moved_file": (
        "it edits a file that has since been moved or deleted here, and git would follow it out of the granted path",
        "Ask for it again, on top of your current branch.",
    ),
    "unmerged_base": (
        "it builds on unmerged commits, which would bring changes that the grant does not cover",
        "Ask for it again, on top of your current branch. If you meant it for another, run this on that branch.",
    ),
    "replayed_proof": ("its delegation proof has been used for another handoff", _AGAIN),
    "grant_ended": ("the grant, or one above it, was ended before this was accepted", _NEW_GRANT),
    "grant_void": ("the grant is void: a key in its chain has been replaced, retired or blocked", _NEW_GRANT),
    "unserved_authority": (
        "the grant comes from an owner whom this side does not serve",
        "The owner must be you or a confirmed contact, and be listed under [delegation] in .gage/policy.toml.",
    ),
    "wrong_repository": (
        "the grant is for another repository than this one",
        "Run it in a clone of that repository, on a branch that has its .gage/policy.toml.",
    ),
    NEEDS_RATIFY: (
        "delegated authority needs the ratify extra: pip install 'git-gage[ratify]'",
        "With uv, run this in your clone of git-gage: uv tool install --force '.[all]'",
    ),
}
FAULTS = _OF_THE_PROOF | _OF_THE_RECEIVER
REPRODUCIBLE = frozenset(_OF_THE_PROOF)


def fault(code: str, about: str = "", detail: str = "") -> Refused:
    reason, hint = FAULTS[code]
    return Refused(code, f"{about}: {reason}" if about else reason, hint, detail)
