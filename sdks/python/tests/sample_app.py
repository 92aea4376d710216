"""An app that other processes can import."""

import asyncio
import os
import signal
import time
from pathlib import Path

from scheduler_sdk import App

app = App()


@app.task
def wait_for_file(ctx, path: Path):
    ctx.progress("started")
    while not path.exists():
        ctx.pause(0.01)
    return "seen"


@app.task(process=True)
def wait_in_process(ctx, path: Path):
    return wait_for_file(ctx, path)


@app.task(process=True)
def process_id(ctx):
    return ctx.step("id", os.getpid)


@app.task(process=True)
async def async_in_process(ctx, seconds: int):
    ctx.progress(os.getpid())
    await asyncio.sleep(seconds)
    return "slept"


@app.task(process=True)
def spin(ctx):
    try:
        ctx.progress(os.getpid())
        while True:
            pass
    finally:
        ctx.progress("cleaned up")


@app.task(process=True)
def deaf(ctx):
    signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    ctx.progress(os.getpid())
    time.sleep(600)


@app.task(process=True)
def crash(ctx):
    os.kill(os.getpid(), signal.SIGKILL)
