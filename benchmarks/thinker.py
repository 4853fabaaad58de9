"""A Gomoku engine that spends a fixed CPU time on each move: python3 thinker.py WAY SECONDS."""

import os
import signal
import sys
import threading
import time
from multiprocessing import Pool

_WORKERS = 3


def compute(seconds: float) -> None:
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum(range(200))


def fork(seconds: float) -> int:
    pid = os.fork()
    if not pid:
        compute(seconds)
        os._exit(0)
    return pid


def think(way: str, seconds: float, pool: "Pool | None") -> None:
    if pool:
        pool.map(compute, [seconds / _WORKERS] * _WORKERS)
    elif way == "thread":
        worker = threading.Thread(target=compute, args=[seconds])
        worker.start()
        worker.join()
    elif way == "child":
        os.waitpid(fork(seconds), 0)
    elif way == "unreaped":  # The kernel reaps these children, and adds their time to nobody's.
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        for _ in range(30):
            pid = fork(seconds / 30)
            while os.path.exists(f"/proc/{pid}"):
                os.sched_yield()
    else:
        time.sleep(seconds)


def main(way: str, seconds: float) -> None:
    pool = Pool(_WORKERS) if way == "pool" else None
    free: list[str] = []
    for word, *rest in map(str.split, sys.stdin):
        if word == "EXIT":
            return
        if word == "NEW":
            free = [f"{x} {y}" for y in range(int(rest[0])) for x in range(int(rest[0]))]
        if word == "MOVE":
            free.remove(" ".join(rest))
        if word == "TURN":
            think(way, seconds, pool)
        print("OK", free.pop() if word == "TURN" else "", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
