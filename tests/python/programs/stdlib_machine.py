import email.utils
import errno
import getpass
import locale
import os
import pathlib
import platform
import signal
import socket
import threading
import time

print([type(part).__name__ for part in platform.libc_ver()], bool(platform.platform()))
print(locale.getencoding(), bool(getpass.getuser()), bool(pathlib.Path().owner()))
print(os.getppid() > 0, type(os.getgroups()), len(os.getrandom(5)))
print(len(os.sched_getaffinity(0)) == os.process_cpu_count())
print(threading.current_thread().native_id == threading.get_native_id())
print(signal.SIGINT in signal.valid_signals())
print(socket.gethostbyname("localhost"), bool(socket.getfqdn()), "@" in email.utils.make_msgid())
with open(os.devnull) as file:
    try:
        os.get_terminal_size(file.fileno())
    except OSError as error:
        print(errno.errorcode[error.errno])
print(time.CLOCK_REALTIME, time.CLOCK_MONOTONIC, time.get_clock_info("thread_time").monotonic)
for clock, read in enumerate((time.time, time.monotonic, time.process_time)):
    print(read() - 1e-3 <= time.clock_gettime(clock) <= read() + 1e-3)
