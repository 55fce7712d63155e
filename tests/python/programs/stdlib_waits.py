import _thread
import queue
import threading
import time
from concurrent import futures

PAUSE = 0.03


def held(lock):
    lock.acquire()
    return lock


def in_condition(wait):
    with (condition := threading.Condition()):
        return wait(condition)


def put_in_full_queue():
    full = queue.Queue(1)
    full.put(1)
    full.put(2, timeout=PAUSE)


def outcome(call):
    try:
        return call()
    except Exception as error:  # noqa: BLE001 - its type is the outcome.
        return type(error).__name__


waits = {
    "Lock": lambda: held(threading.Lock()).acquire(timeout=PAUSE),
    "_thread": lambda: held(_thread.allocate_lock()).acquire(True, PAUSE),
    "Condition": lambda: in_condition(lambda condition: condition.wait(PAUSE)),
    "wait_for": lambda: in_condition(lambda condition: condition.wait_for(list, PAUSE)),
    "Event": lambda: threading.Event().wait(PAUSE),
    "Semaphore": lambda: threading.Semaphore(0).acquire(timeout=PAUSE),
    "Barrier": lambda: threading.Barrier(2).wait(PAUSE),
    "Queue.get": lambda: queue.Queue().get(timeout=PAUSE),
    "Queue.put": put_in_full_queue,
    "SimpleQueue": lambda: queue.SimpleQueue().get(True, PAUSE),
    "Future": lambda: futures.Future().result(PAUSE),
    "wait": lambda: len(futures.wait([futures.Future()], PAUSE).not_done),
    "as_completed": lambda: list(futures.as_completed([futures.Future()], PAUSE)),
}
for name, wait in waits.items():
    began = time.monotonic()
    print(name, outcome(wait), time.monotonic() - began >= PAUSE * 0.9)

lock, simple = held(threading.Lock()), queue.SimpleQueue()
print(lock.acquire(False), lock.acquire(timeout=0), lock.acquire(timeout=PAUSE), lock.locked())
lock.release()
print(lock.acquire(timeout=600), held(threading.RLock()).acquire(timeout=600))
simple.put("item")
print(simple.get(timeout=600), outcome(simple.get_nowait), outcome(lambda: simple.get(timeout=0)))
for mistake in (
    lambda: lock.acquire(timeout=-2),
    lambda: lock.acquire(False, 1),
    lambda: simple.get(timeout=-1),
    lambda: simple.get(timeout="1"),
    lambda: threading.Condition().wait(PAUSE),
):
    print(outcome(mistake))
