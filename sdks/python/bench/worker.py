"""Our side of the benchmark's row pythonWorker."""

from scheduler_sdk import App, Context, Worker

app = App(pool="sdk")


@app.task
def empty(ctx: Context, payload: str) -> None:
    pass


Worker(app, slots=50).run()
