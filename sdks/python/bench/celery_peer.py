"""The peer of the benchmark's row pythonWorker: `fill PORT COUNT`, or `work PORT POOL`."""

import secrets
import sys

from celery import Celery

action, port, argument = sys.argv[1:]
app = Celery(broker=f"redis://127.0.0.1:{port}")
# A task outlives its worker, as ours does. No result is kept, which spares Celery a write.
app.conf.update(task_acks_late=True, task_ignore_result=True)


@app.task(name="empty")
def empty(payload: str) -> None:
    pass


if action == "fill":
    for _ in range(int(argument)):
        empty.delay(secrets.token_urlsafe(150))
else:
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
    app.worker_main(["worker", "--concurrency=50", f"--pool={argument}", *quiet])
