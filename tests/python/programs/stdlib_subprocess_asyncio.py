import asyncio
import sys
from asyncio.subprocess import PIPE


async def start(code, **streams):
    return await asyncio.create_subprocess_exec(sys.executable, "-c", code, **streams)


async def reverse(data):
    code = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read()[::-1]); sys.exit(2)"
    child = await start(code, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    output, errors = await child.communicate(data)
    return output == data[::-1], errors, child.returncode


async def main():
    print(await asyncio.gather(*(reverse(bytes(range(256)) * size) for size in (0, 1, 4000))))

    child = await start("while True: print(input().upper(), flush=True)", stdin=PIPE, stdout=PIPE)
    for word in (b"a\n", b"b\n"):
        child.stdin.write(word)
        await child.stdin.drain()
        print(await child.stdout.readline())
    try:
        await asyncio.wait_for(child.wait(), 0.05)
    except TimeoutError:
        child.kill()
    print(await child.wait())

    # A child that never reads.
    child = await start("pass", stdin=PIPE)
    print(await child.communicate(bytes(1 << 20)), child.returncode)

    serving = """import asyncio, signal
async def main():
    stop = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    print('ready', flush=True)
    await stop.wait()
    print('stopped')
asyncio.run(main())"""
    child = await start(serving, stdout=PIPE)
    await child.stdout.readline()
    child.terminate()
    print(await child.communicate(), child.returncode)
    try:
        await asyncio.create_subprocess_exec("no-such-program")
    except FileNotFoundError as error:
        print(error.filename)


asyncio.run(main())
