"""Queues, timeouts and pools."""

import asyncio
import math
import multiprocessing
import threading
from concurrent import futures

import joblib


async def main():
    queue = asyncio.Queue(2)

    async def produce():
        for item in range(5):
            await queue.put(await asyncio.to_thread(math.factorial, item))

    async with asyncio.TaskGroup() as group:
        group.create_task(produce())
        print([await queue.get() for _ in range(5)])
    try:
        await asyncio.wait_for(asyncio.sleep(60), 0.01)
    except TimeoutError:
        print("timed out")


if __name__ == "__main__":
    asyncio.run(main())
    with futures.ThreadPoolExecutor(3) as pool:
        jobs = [pool.submit(divmod, 7, n) for n in (0, 2)]
        print(type(jobs[0].exception()), len(list(futures.as_completed(jobs))), jobs[1].result())
    with futures.ProcessPoolExecutor(2) as pool:
        print(list(pool.map(math.isqrt, [10**20, 17], chunksize=2)))
    with multiprocessing.Pool(2) as pool:
        print(
            pool.starmap(pow, [(2, 40)]),
            pool.apply_async(abs, (-1,)).get(),
            list(pool.imap(abs, [-2])),
        )
    print(
        joblib.Parallel(2, prefer="threads")(joblib.delayed(abs)(n) for n in (-1, -2)),
        threading.Event().wait(0.01),
    )
