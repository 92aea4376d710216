"""The worker that the conformance suite drives. `sdks/conformance/README.md` describes it."""

import contextlib
import logging
import os
import sys
import time
from typing import Any

from scheduler_sdk import (
    App,
    Context,
    FatalError,
    HoldError,
    RetryError,
    SchedulerError,
    Stopped,
    Worker,
)

app = App(ca_file=os.environ.get("CONFORMANCE_CA_FILE"))
client = app.client


def say(line: str) -> None:
    # One write, so that the lines of two threads do not mix.
    sys.stdout.write(line + "\n")
    sys.stdout.flush()


@app.task
def echo(ctx: Context, payload: Any) -> Any:
    return payload


@app.task
def context(ctx: Context) -> dict[str, Any]:
    return {
        "id": ctx.id,
        "tenant": ctx.tenant,
        "type": ctx.type,
        "orderingKey": ctx.ordering_key,
        "attempt": ctx.attempt,
        "traceparent": ctx.traceparent,
    }


@app.task
def fail(ctx: Context, order: dict[str, Any]) -> None:
    raise {
        "error": RuntimeError("as asked"),
        "fatal": FatalError("as asked"),
        "retry": RetryError("as asked", after="1h"),
        "hold": HoldError("as asked", "type", "1h"),
    }[order["how"]]


@app.task
def nap(ctx: Context, order: dict[str, Any]) -> str:
    say(f"started {ctx.id}")
    try:
        ctx.pause(order["ms"] / 1000)
    except Stopped:
        say(f"stopped {ctx.id}")
        raise
    return "rested"


@app.task
def spin(ctx: Context, order: dict[str, Any]) -> str:
    say(f"started {ctx.id}")
    end = time.monotonic() + order["ms"] / 1000
    while time.monotonic() < end:
        pass
    return "spun"


@app.task
def large(ctx: Context, order: dict[str, Any]) -> str:
    return "x" * int(order["bytes"])


@app.task
def square(ctx: Context, number: int) -> int:
    if number < 0:
        raise FatalError(f"{number} is negative")
    return number * number


@app.task("sum")
def sum_of_squares(ctx: Context, order: dict[str, Any]) -> int:
    return sum(ctx.map("squares", square, order["numbers"], pool=order["pool"]).results())


@app.task
def total(ctx: Context) -> int:
    return sum(ctx.dependencies(int).results())


@app.task
def approve(ctx: Context, order: dict[str, Any]) -> Any:
    with contextlib.suppress(BaseException):
        ctx.sleep("pause", "100ms")
    answer = ctx.wait_for_signal("answer", "yes", "no", timeout=order["ms"] / 1000)
    return {"signal": answer.name, "payload": answer.payload} if answer else "timeout"


@app.task
def resume(ctx: Context) -> int:
    def first() -> int:
        say(f"stepped {ctx.id}")
        return ctx.attempt

    value = ctx.step("first", first)
    ctx.progress("half")
    if ctx.attempt == 1:
        raise RuntimeError("the first attempt fails")
    return value


@app.task
def twice(ctx: Context) -> None:
    ctx.step("same", lambda: 1)
    ctx.step("same", lambda: 2)


@app.task
def call(ctx: Context, order: dict[str, Any]) -> Any:
    try:
        return make_call(order, order.get("tenant") or "default")
    except SchedulerError as error:
        return {"status": error.status, "detail": error.detail}


def make_call(order: dict[str, Any], tenant: str) -> Any:
    match order["call"]:
        case "submit":
            delay = order["delayMs"] / 1000 if order.get("delayMs") else None
            tasks = [
                echo.task(id, id=id, tenant=tenant, pool=order.get("pool"), delay=delay)
                for id in order["ids"]
            ]
            return [handle.id for handle in client.submit_many(tasks)]
        case "get":
            found = client.get(order["id"], tenant=tenant)
            return found.state if found else None
        case "wait":
            task = client.wait(order["id"], order["ms"] / 1000, tenant=tenant)
            return {"state": task.state, "result": task.result}
        case "cancel":
            return client.cancel(order["id"], tenant=tenant).state
        case "signal":
            client.signal(order["id"], order["signal"], order.get("payload"), tenant=tenant)
            return None
        case "list":
            listed = client.list(tenant=tenant, pool=order["pool"], state=order["state"])
            return sum(1 for _ in listed)
        case "bulk":
            return client.bulk("cancel", tenant=tenant, pool=order["pool"], state=order["state"])
        case "schedule":
            return try_schedule(order["id"], order["pool"], tenant)
    raise FatalError(f"there is no call {order['call']}")


def try_schedule(id: str, pool: str, tenant: str) -> dict[str, Any]:
    schedules = client.schedules
    schedules.put(id, echo.task(pool=pool, tenant=tenant), every="1h")
    paused = schedules.pause(id, tenant=tenant).paused
    ids = [schedule.id for schedule in schedules.list(tenant=tenant)]
    schedules.delete(id, tenant=tenant)
    return {"paused": paused, "ids": ids, "gone": schedules.get(id, tenant=tenant) is None}


def main() -> None:
    logging.basicConfig(level=logging.INFO)
    drain_ms = os.environ.get("CONFORMANCE_DRAIN_MS")
    worker = Worker(
        app,
        pool=os.environ["CONFORMANCE_POOL"],
        slots=int(os.environ["CONFORMANCE_SLOTS"]),
        drain_timeout=f"{drain_ms}ms" if drain_ms else None,
        stop_when_cut_off="CONFORMANCE_STOP_WHEN_CUT_OFF" in os.environ,
    )
    try:
        worker.run()
    except SchedulerError as refusal:
        sys.exit(str(refusal))


if __name__ == "__main__":
    main()
