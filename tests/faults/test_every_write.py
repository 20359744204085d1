"""Kill each command at its writes, or fill the disk there, then run it again.

By default a few seeded points are tried for each. GAGE_FAULTS=all (`make faults`) tries every one.
"""

import os
import random
import shutil
import signal
import subprocess
from contextlib import ExitStack

import pytest

from tests.faults import scenes, team_scenes
from tests.support.people import GAGE, World

SAMPLE = 3


def tripped(tripwire, person, command, root, at, full):
    """Run the command with a fault from its write number `at` on. Gives how it ended, and how many it began."""
    counter = root.parent / "counter"
    counter.write_bytes(bytes(8))
    env = {"LD_PRELOAD": str(tripwire), "TRIP_ROOT": str(root), "TRIP_COUNTER": str(counter), "TRIP_AT": str(at)}
    env |= os.environ | person.env | {"TMPDIR": str(root / "tmp")} | ({"TRIP_FULL": "1"} if full else {})
    done = subprocess.run(
        [*GAGE, *map(str, command)], cwd=person.repo, env=env, input="", capture_output=True, text=True, process_group=0
    )
    return done, int.from_bytes(counter.read_bytes(), "little")


def restore(copy, root):
    shutil.rmtree(root)
    shutil.copytree(copy, root, symlinks=True)


def age_locks(root):
    """Spares each rerun the wait after which a lock counts as abandoned."""
    for lock in root.rglob("*.lock"):
        os.utime(lock, (0, 0))


@pytest.mark.parametrize("fault", ["killed", "disk full"])
@pytest.mark.parametrize("scene", scenes.SCENES + team_scenes.SCENES, ids=lambda scene: scene.__name__)
def test_a_rerun_loses_nothing_and_does_nothing_twice(tripwire, tmp_path, scene, fault, capsys):
    root, full = tmp_path / "world", fault == "disk full"
    with ExitStack() as stack:
        person, command, mend, *rewinders = scene(World(root), stack)
        (root / "tmp").mkdir()
        copy = shutil.copytree(root, tmp_path / "copy", symlinks=True)
        untroubled, writes = tripped(tripwire, person, command, root, 0, full)
        assert writes > SAMPLE
        mend()
        points = range(1, writes + 1)
        every = os.environ.get("GAGE_FAULTS") == "all"
        for point in points if every else random.Random(f"{scene.__name__} {fault}").sample(points, SAMPLE):
            restore(copy, root)
            for rewind in rewinders:
                rewind()
            done, begun = tripped(tripwire, person, command, root, point, full)
            try:
                if full:
                    assert done.returncode in (untroubled.returncode, 3) and "unexpected" not in done.stderr
                    assert "Traceback" not in done.stderr and "damaged" not in done.stderr
                elif begun >= point:  # The number of writes varies a little with the objects' random ids.
                    assert done.returncode == -signal.SIGKILL
                age_locks(root)
                mend()
                person.git("fsck", "--strict")
                if (store := person.repo / ".git/gage").exists():
                    person.git("--git-dir", store, "fsck", "--strict")
                person.run("doctor")
            except AssertionError as failure:
                raise AssertionError(
                    f"at write {point} of {writes}, exit {done.returncode}: {done.stderr}"
                ) from failure
    if every:
        with capsys.disabled():
            print(f"\n{scene.__name__}, {fault}: {writes} points")
