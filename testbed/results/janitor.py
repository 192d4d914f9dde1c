"""A script that outlives a killed run just long enough to cut the half line that SIGKILL can leave in a table."""

import mmap
import os
import sys

if __name__ == "__main__":
    os.read(0, 1)  # returns when the run's process is gone
    for descriptor in map(int, sys.argv[1:]):
        if os.fstat(descriptor).st_size:
            with mmap.mmap(descriptor, 0) as content:
                whole = content.rfind(b"\n") + 1
            os.ftruncate(descriptor, whole)
