"""Prints a folder for the suite's files: in memory where there is room, which spares it the wait for each fsync."""

import os
import tempfile

MEMORY, ROOM = "/dev/shm", 4 << 30

if __name__ == "__main__":
    found = os.statvfs(MEMORY) if os.access(MEMORY, os.W_OK) else None
    fits = found and found.f_bavail * found.f_frsize >= ROOM and not found.f_flag & os.ST_NOEXEC
    print(MEMORY if fits else tempfile.gettempdir())
