"""Prints "CASE <tab> NANOSECONDS" for each batch of `with` blocks. The empty block's manager is made beforehand."""

import sys
import time
import timeit
from contextlib import nullcontext

from laggard.timers import timer

BLOCKS = 50_000


@timer("decorated")
def decorated() -> None:
    pass


CASES = {
    "empty": "with empty: pass",
    "with timer(name)": "with timer('physics_routine_0250'): pass",
    "with a timer that is kept": "with kept: pass",
    "a decorated function, with its call": "decorated()",
}
NAMES = {"empty": nullcontext(), "timer": timer, "kept": timer("kept"), "decorated": decorated}

for _ in range(int(sys.argv[1])):
    for case, statement in CASES.items():
        seconds = timeit.timeit(statement, timer=time.thread_time, number=BLOCKS, globals=NAMES)
        print(f"{case}\t{1e9 * seconds / BLOCKS}")
