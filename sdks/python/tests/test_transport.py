import asyncio
import json
import socket
import ssl
import subprocess
import threading

import pytest

from mock_service import FREEZE, PATIENCE, task_json, until
from scheduler_sdk import App, AsyncClient, Client, SchedulerError, Task
from scheduler_sdk._transport.messages import Request
from scheduler_sdk._transport.waiting import BLOCKING, YIELDING, finish


@pytest.fixture
def refusing_url():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"


def test_the_environment_is_read_at_the_first_call(service, monkeypatch, refusing_url):
    app = App()
    monkeypatch.setenv("SCHEDULER_URL", f"{refusing_url}, {service.url}/")
    monkeypatch.setenv("SCHEDULER_TOKEN", "secret\n")
    app.client.submit(Task("t"))
    assert service.calls[0].headers["Authorization"] == "Bearer secret"


def test_a_call_moves_on_from_an_instance_that_says_try_again_and_stays(service, new_service):
    busy = new_service()
    busy.intercept = lambda call: (503, {"detail": "starting"})
    client = Client([busy.url, service.url], retry_for=0)
    client.submit(Task("t"))
    client.submit(Task("t"))
    assert (len(busy.calls), len(service.records)) == (1, 2)


def test_no_answer_names_the_address_but_not_its_password(refusing_url):
    with pytest.raises(SchedulerError) as failure:
        Client(refusing_url.replace("//", "//me:hush@"), retry_for=0).get("t")
    assert failure.value.status == 0
    assert str(failure.value).startswith(f"no answer from {refusing_url}: ")


def test_a_urls_password_and_path_are_used(service):
    Client(service.url.replace("//", "//me:a%40b@") + "/under").get("t")
    assert service.calls[0].headers["Authorization"] == "Basic bWU6YUBi"
    assert service.calls[0].path == "/under/v1/tasks/t"


@pytest.mark.parametrize("url", ["ftp://a", "http://a:hush", "http://me:hush/x@a", "http://a?hush"])
def test_a_malformed_url_is_refused_at_once_and_not_repeated(url):
    with pytest.raises(ValueError, match="not a URL") as refusal:
        Client(url)
    assert "hush" not in str(refusal.value)


def test_a_redirect_is_named_and_not_followed(service):
    service.intercept = lambda call: (302, b"", {"Location": f"{service.url}/login?key=hush"})
    with pytest.raises(SchedulerError, match="/login; give the service's own URL"):
        Client().get("t")
    assert len(service.calls) == 1


def test_a_connection_is_kept_and_replaced_when_the_other_side_has_closed_it(service):
    client = Client(retry_for=0)
    client.get("t")
    client.get("t")
    service.drop_connections()
    client.get("t")
    first, second, third = (call.client_port for call in service.calls)
    assert first == second != third


BODY = json.dumps(task_json("whole")).encode()


@pytest.mark.parametrize(
    "reply",
    [
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
        b"5;x=1\r\n%s\r\n%x\r\n%s\r\n0\r\nTrailer: 1\r\n\r\n" % (BODY[:5], len(BODY) - 5, BODY[5:]),
        b"HTTP/1.0 200 OK\r\n\r\n" + BODY,
        b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200\r\ncontent-length:%d\r\n\r\n" % len(BODY)
        + BODY,
    ],
    ids=["chunked", "ended by closing", "after an interim reply"],
)
def test_replies_are_read_as_proxies_frame_them(service, reply):
    service.intercept = lambda call: reply
    assert Client().get("t").id == "whole"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{}", "cut short"),
        (b"?\r\n\r\n", "not HTTP"),
        (b"HTTP/1.1 200 OK\r\nServer: x", "cut short"),
        (b"HTTP/1.1 103 Early Hints\r\n\r\n", "interim reply 103"),
    ],
)
def test_a_broken_reply_counts_as_none(service, reply, cause):
    service.intercept = lambda call: reply
    with pytest.raises(SchedulerError, match=cause):
        Client(retry_for=0).get("t")


def test_a_cancelled_async_call_does_not_leave_its_connection_for_the_next(service):
    service.intercept = lambda call: FREEZE if "slow" in call.path else (200, task_json("quick"))

    async def main():
        client = AsyncClient()
        slow = asyncio.create_task(client.get("slow"))
        await asyncio.to_thread(until, lambda: service.calls)
        slow.cancel()
        await asyncio.wait([slow])
        return await client.get("quick")

    assert asyncio.run(main()).id == "quick"
    assert service.calls[0].client_port != service.calls[1].client_port


def test_a_cancelled_async_call_gives_up_its_thread(service):
    service.intercept = lambda call: FREEZE
    before = set(threading.enumerate())

    async def main():
        request = Request("GET", "/v1/tasks/t", silence_seconds=3_600)
        call = asyncio.create_task(App()._link.transport.call_once(request, YIELDING))
        await asyncio.to_thread(until, lambda: service.calls)
        [thread] = [t for t in set(threading.enumerate()) - before if t.name == "scheduler-call"]
        call.cancel()
        await asyncio.wait([call])
        return thread

    thread = asyncio.run(main())
    until(lambda: not thread.is_alive())


def test_async_waits_do_not_hold_up_other_calls(service):
    service.intercept = lambda call: FREEZE if "wait" in call.query else None

    async def main():
        client = AsyncClient()
        waits = [asyncio.create_task(client.wait("t")) for _ in range(40)]
        await asyncio.to_thread(until, lambda: len(service.calls) >= len(waits))
        await client.submit(Task("t"))
        return any(each.done() for each in waits)

    assert not asyncio.run(main())


def test_an_async_call_is_made_even_if_no_thread_can_start(service, monkeypatch):
    start = threading.Thread.start

    def refuse_calls(thread):
        if thread.name == "scheduler-call":
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", refuse_calls)
    asyncio.run(AsyncClient().submit(Task("t")))
    assert len(service.records) == 1


@pytest.mark.parametrize(("waiter", "run"), [(BLOCKING, finish), (YIELDING, asyncio.run)])
def test_a_silent_instance_is_given_up_and_not_taken_for_a_proxys_limit(service, app, waiter, run):
    service.intercept = lambda call: FREEZE
    request = Request("POST", "/v1/tasks", b" " * 40_000, silence_seconds=0.05, divisible=True)
    with pytest.raises(SchedulerError, match="timed out"):
        run(app._link.transport.call_once(request, waiter))


def test_a_refused_connection_is_not_taken_for_a_proxys_limit(service, refusing_url):
    Client([refusing_url, service.url]).submit_many([Task("t", "x" * 40_000) for _ in range(2)])
    assert [len(call.records) for call in service.calls] == [2]


def test_a_refusal_that_comes_before_the_body_is_sent_is_read():
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def refuse():
            with listener.accept()[0] as peer:
                peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                peer.recv(1)
                peer.sendall(b"HTTP/1.1 413 Too Large\r\nContent-Length: 2\r\n\r\nno")

        threading.Thread(target=refuse, daemon=True).start()
        transport = App(f"127.0.0.1:{listener.getsockname()[1]}")._link.transport
        request = Request("POST", "/v1/tasks", b" " * (16 << 20))
        reply = finish(transport.call_once(request, BLOCKING))
    assert (reply.status, reply.body) == (413, b"no")


def test_tls_trusts_only_the_given_authority(new_service, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1"
        " -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    arguments = [*command.split(), "-keyout", key, "-out", certificate]
    subprocess.run(arguments, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    secure = new_service(tls=tls)

    Client(secure.url, ca_file=certificate).submit(Task("t", "x" * 900_000))
    asyncio.run(AsyncClient(secure.url, ca_file=certificate).submit(Task("t", "y" * 900_000)))
    with pytest.raises(SchedulerError, match="certificate verify failed"):
        Client(secure.url, retry_for="1h").get("t")
    assert [len(record["payload"]) for record in secure.records] == [900_000, 900_000]


FORKING = """
import os
from scheduler_sdk import App, Task, Worker

app = App()
app.task("t")(lambda ctx: None)
worker = Worker(app)
app.client.submit(Task("before", worker.name))
if os.fork() == 0:
    app.client.submit(Task("child", worker.name))
    os._exit(0)
os.wait()
app.client.submit(Task("parent", worker.name))
"""


def test_after_a_fork_the_child_has_its_own_connections_and_worker_name(service, python):
    assert python("-c", FORKING).wait(PATIENCE) == 0
    before, child, parent = service.calls
    assert before.client_port == parent.client_port != child.client_port
    assert before.json["payload"] == parent.json["payload"] != child.json["payload"]
    assert child.json["id"] != parent.json["id"]


FORKING_IN_A_FIRST_CALL = """
import os, signal, threading
from scheduler_sdk import Client, Task
from scheduler_sdk._client import link

client, inside, find_access = Client(), threading.Event(), link.find_access

def stall(*_):
    link.find_access = find_access
    inside.set()
    threading.Event().wait()

link.find_access = stall
threading.Thread(target=client.get, args=("t",), daemon=True).start()
inside.wait()
if os.fork() == 0:
    signal.alarm(20)
    client.submit(Task("child"))
    os._exit(0)
os.wait()
"""


def test_a_fork_during_another_threads_first_call_does_not_hang_the_child(service, python):
    assert python("-c", FORKING_IN_A_FIRST_CALL).wait(PATIENCE) == 0
    assert [record["type"] for record in service.records] == ["child"]
