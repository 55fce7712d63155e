import asyncio
import contextvars
import io
import logging
import queue
import sys
import threading
import time
from concurrent.futures import Future
from time import sleep

PAUSE = 0.05


def run_all(target, count, **options):
    threads = [threading.Thread(target=target, args=(n,), **options) for n in range(count)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return threads


def started(target, *args, **options):
    thread = threading.Thread(target=target, args=args, **options)
    thread.start()
    return thread


def counting_under_a_lock():
    lock, total = threading.Lock(), [0]

    def add(n):
        for _ in range(1000):
            with lock:
                total[0] += n

    return [thread.is_alive() for thread in run_all(add, 5)], total


def sleepers_that_fill_a_table():
    squares = {}

    def square(n):
        sleep(PAUSE * n)
        squares[n] = n * n

    run_all(square, 3)
    return squares


def a_sleeper_comes_after_its_starter():
    order = []
    thread = started(lambda: (time.sleep(PAUSE), order.append("thread")))
    order.append(("main", thread.is_alive(), threading.active_count()))
    thread.join()
    return order, thread.is_alive(), threading.active_count()


def a_sleep_in_place_of_a_join():
    order = []
    started(lambda: (sleep(PAUSE), order.append("thread")))
    sleep(4 * PAUSE)
    return order


def a_spin_in_place_of_a_join():
    thread = started(time.sleep, PAUSE)
    while thread.is_alive():
        pass
    return thread.is_alive()


def an_event_that_is_set_later():
    ready, order = threading.Event(), []
    thread = started(lambda: (ready.wait(), order.append("thread")))
    order.append("main")
    ready.set()
    thread.join()
    return order


def a_lock_that_is_released_later():
    order = []
    for lock in (threading.Lock(), threading.RLock()):

        def enter(lock=lock):
            with lock:
                order.append("thread")

        with lock:
            thread = started(enter, lock)
            order.append("main")
        thread.join()
    return order


def a_recursive_lock_has_one_owner():
    lock, got = threading.RLock(), []
    with lock, lock:
        started(lambda: got.append(lock.acquire(blocking=False))).join()
    return got, lock.locked()


def workers_that_stop_at_a_sentinel():
    jobs, done = queue.Queue(), []

    def work():
        while (job := jobs.get()) is not None:
            done.append(job * 2)

    threads = [started(work) for _ in range(3)]
    for job in [*range(10), None, None, None]:
        jobs.put(job)
    for thread in threads:
        thread.join()
    return sorted(done)


def results_by_a_queue_or_a_future():
    plain, simple, future = queue.Queue(), queue.SimpleQueue(), Future()
    for give in (plain.put, simple.put, future.set_result):
        started(lambda give: (sleep(PAUSE), give(7)), give)
    return plain.get(), simple.get(timeout=600), future.result()


def timers():
    fired = []
    for delay in (2 * PAUSE, PAUSE):
        threading.Timer(delay, fired.append, [delay]).start()
    never = threading.Timer(600, fired.append, ["never"])
    never.start()
    before = fired.copy()
    sleep(6 * PAUSE)
    never.cancel()
    never.join()
    return before, fired


def each_thread_has_its_own_state():
    class Settings(threading.local):
        def __init__(self, level):
            self.level = level

    settings, variable, seen = Settings(1), contextvars.ContextVar("v", default="none"), []
    settings.level, settings.extra = 2, True
    variable.set("main")

    def look(_):
        me = threading.current_thread()
        seen.append((me.name, me.ident == threading.get_ident(), me is threading.main_thread()))
        seen.append((vars(settings).copy(), variable.get()))
        settings.level = 3

    run_all(look, 1, name="looker")
    return seen, vars(settings), threading.current_thread().name


def logging_names_the_thread():
    text = io.StringIO()
    logging.basicConfig(stream=text, format="%(threadName)s %(message)s")
    started(logging.error, "hello", name="worker").join()
    return text.getvalue()


def an_error_stays_in_its_thread():
    errors = []
    threading.excepthook = lambda given: errors.append(given.exc_type.__name__)
    started(lambda: 1 / 0).join()
    threading.excepthook = threading.__excepthook__
    started(sys.exit, 3).join()
    return errors


def a_subclass_and_its_mistakes():
    class Worker(threading.Thread):
        def run(self):
            self.result = 42

    worker, errors = Worker(), []
    for step in (worker.join, worker.start, worker.start, worker.join):
        try:
            step()
        except RuntimeError as error:
            errors.append(str(error))
    return worker.result, errors, "stopped" in repr(worker)


def threads_and_event_loops():
    async def main():
        loop, got = asyncio.get_running_loop(), []
        started(lambda: got.append(asyncio.run(asyncio.sleep(0, "inner")))).join()
        future = loop.create_future()
        started(lambda: (sleep(PAUSE), loop.call_soon_threadsafe(future.set_result, "woken")))
        return got, await future

    return asyncio.run(main())


def daemon_workers_and_a_joined_queue():
    jobs, done = queue.Queue(), []

    def work():
        while True:
            done.append(jobs.get() + 1)
            jobs.task_done()

    for _ in range(3):
        started(work, daemon=True)
    for job in range(5):
        jobs.put(job)
    jobs.join()
    return sorted(done)


for case in (
    counting_under_a_lock,
    sleepers_that_fill_a_table,
    a_sleeper_comes_after_its_starter,
    a_sleep_in_place_of_a_join,
    a_spin_in_place_of_a_join,
    an_event_that_is_set_later,
    a_lock_that_is_released_later,
    a_recursive_lock_has_one_owner,
    workers_that_stop_at_a_sentinel,
    results_by_a_queue_or_a_future,
    timers,
    each_thread_has_its_own_state,
    logging_names_the_thread,
    an_error_stays_in_its_thread,
    a_subclass_and_its_mistakes,
    threads_and_event_loops,
    daemon_workers_and_a_joined_queue,
):
    print(case.__name__, case())

started(lambda: (sleep(PAUSE), print("the program waits for a thread that is no daemon")))
started(lambda: (sleep(600), print("and not for a daemon")), daemon=True)
