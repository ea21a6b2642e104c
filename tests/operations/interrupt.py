"""Run a domclust command again and again on copies of a store, and stop it at a later step each time.

    interrupt.py kill|full STRIDE STORE COPIES ARGUMENT...

A step is a rename, a removal or a write to SQLite that commits. With `kill` the process gets SIGKILL there; with `full`
no file can grow from there on. For each copy this prints a line of JSON: its path, the exit code and stderr.
"""

import importlib
import itertools
import json
import os
import resource
import shutil
import signal
import sqlite3
import sys
from pathlib import Path

from domclust.cli.main import main

ENDED_FIRST = 99
# Imported once, before forking. Nothing that starts polars' threads may be, as they would not survive a fork.
SLOW_IMPORTS = ("bokeh.plotting", "faiss", "polars", "pyarrow.parquet", "sklearn.cluster", "torch._dynamo")


def child(how, step, arguments):
    steps = itertools.count()

    def reached():
        if next(steps) == step:
            if how == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    def connect(*args, original=sqlite3.connect, **options):
        def trace(statement):
            if statement == "COMMIT" or (statement.startswith("INSERT") and not connection.in_transaction):
                reached()

        connection = original(*args, **options)
        connection.set_trace_callback(trace)
        return connection

    sqlite3.connect = connect
    sys.addaudithook(lambda event, _: event in ("os.rename", "shutil.rmtree") and reached())
    sys.argv[1:] = arguments
    try:
        main()
    finally:
        if next(steps) <= step:
            os._exit(ENDED_FIRST)


if __name__ == "__main__":
    how, stride, store, copies, *arguments = sys.argv[1:]
    for name in SLOW_IMPORTS:
        importlib.import_module(name)
    for step in itertools.count(0, int(stride)):
        copy = shutil.copytree(store, Path(copies, str(step)))
        read, write = os.pipe()
        if not (process := os.fork()):
            os.dup2(write, 2)
            child(how, step, [*arguments, "--quiet", "--store", str(copy)])
        os.close(write)
        with os.fdopen(read) as pipe:
            errors = pipe.read()
        code = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
        if code == ENDED_FIRST:
            break
        print(json.dumps([str(copy), code, errors]), flush=True)
