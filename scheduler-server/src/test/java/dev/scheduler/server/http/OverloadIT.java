package dev.scheduler.server.http;

import static dev.scheduler.server.rig.TestService.eventually;
import static dev.scheduler.server.rig.TestService.unique;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.server.local.Server;
import dev.scheduler.server.local.SharedServers;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.Response;
import dev.scheduler.server.rig.TestService;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class OverloadIT {
  private static TestService service;
  private static Http http;

  @BeforeAll
  static void start() {
    service =
        TestService.start(
            "overload",
            Map.of(
                "max-polls",
                2,
                "max-calls",
                2,
                "max-workers",
                3,
                "max-pools",
                5,
                "client-timeout",
                "2s"));
    http = service.http().withoutKeepAlive();
    List.of("polls", "workers", "slow", "calls")
        .forEach(
            pool -> {
              http.patch("/v1/pools/" + pool, "{}").expect(200);
              http.get("/v1/pools/" + pool).expect(200);
            });
  }

  @AfterAll
  static void stop() {
    service.close();
  }

  @Test
  void aPollPastTheLimitIsRefusedWhileThoseThatAreOpenGetTheirTasks() {
    PlainWorker holder = new PlainWorker(http, "polls", "holder");
    holder.submit();
    JsonNode held = holder.take();
    List<PlainWorker> open =
        List.of(new PlainWorker(http, "polls", "a"), new PlainWorker(http, "polls", "b"));
    List<CompletableFuture<Response>> polls =
        open.stream().map(worker -> inThread(() -> worker.poll("'wait':'10s'"))).toList();
    eventually().until(() -> http.get("/v1/pools/polls").expect(200).path("slots").asInt() == 3);

    Response refused = new PlainWorker(http, "polls", "c").poll("'wait':'0'");
    assertThat(refused.problem(429)).contains("max-polls");
    assertThat(refused.headers().firstValue("Retry-After")).isPresent();

    // The poll of one that holds attempts is refused too, but counts as its heartbeat.
    holder.poll(PlainWorker.running(held)).problem(429);
    assertThat(http.get("/v1/workers?pool=polls").expect(200).path("workers"))
        .anyMatch(
            row -> row.path("name").asText().equals("holder") && row.path("slots").asInt() == 0);
    holder.finish(held, "succeeded");

    open.forEach(PlainWorker::submit);
    polls.forEach(poll -> open.get(0).finish(poll.join().expect(200).at("/tasks/0"), "succeeded"));
  }

  @Test
  void aWorkerPastTheLimitIsRefusedAndTheOthersGoOn() {
    List.of("a", "b", "c")
        .forEach(
            name ->
                new PlainWorker(http, "workers", name).poll("'wait':'0','slots':0").expect(200));

    assertThat(new PlainWorker(http, "workers", "d").poll("'wait':'0'").problem(429))
        .contains("max-workers");
    PlainWorker known = new PlainWorker(http, "workers", "a");
    assertThat(known.submit()).isEqualTo(known.runNext());
  }

  @Test
  void aPoolPastTheLimitIsRefusedOverHttpButNotFromKafka() {
    PlainWorker worker = PlainWorker.inNewPool(http);

    assertThat(http.post("/v1/tasks", worker.record("refused")).problem(429)).contains("max-pools");
    worker.poll("'wait':'0'").problem(429);
    http.get("/v1/pools/" + worker.pool()).problem(429);
    http.patch("/v1/pools/" + worker.pool(), "{}").problem(429);
    http.put("/v1/schedules/s", "{'every':'1h','task':{'type':'t','pool':'" + worker.pool() + "'}}")
        .problem(429);

    service.kafka().send(0, worker.record("kept"));
    eventually().until(() -> http.get("/v1/pools/" + worker.pool()).status() == 200);
    assertThat(worker.runNext()).isEqualTo("kept");
  }

  @Test
  void clientsThatStallHoldNothingUpAndAreToldSo() throws IOException {
    List<Socket> stalled = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      Socket socket =
          new Socket(InetAddress.getLoopbackAddress(), URI.create(service.url()).getPort());
      socket.setSoTimeout((int) TestService.PATIENCE.toMillis());
      socket
          .getOutputStream()
          .write(
              "POST /v1/tasks HTTP/1.1\r\nHost: localhost\r\nContent-Length: 16000000\r\n\r\n{"
                  .getBytes(UTF_8));
      stalled.add(socket);
    }

    PlainWorker worker = new PlainWorker(http, "slow", "w");
    assertThat(worker.submit()).isEqualTo(worker.runNext());
    for (Socket socket : stalled) {
      try (socket) {
        assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
            .startsWith("HTTP/1.1 503")
            .contains("client-timeout");
      }
    }
  }

  @Test
  void aClientThatTricklesItsHeadersIsCutOffButALongPollIsNot() throws IOException {
    CompletableFuture<Response> poll =
        inThread(() -> new PlainWorker(http, "slow", "patient").poll("'wait':'7s','slots':0"));
    try (Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), URI.create(service.url()).getPort())) {
      OutputStream out = socket.getOutputStream();
      out.write(
          "GET /health/live HTTP/1.1\r\nHost: localhost\r\n\r\nGET / HTTP/1.1\r\nX-Slow: "
              .getBytes(UTF_8));
      eventually().untilAsserted(() -> assertThatIOException().isThrownBy(() -> out.write('x')));
    }
    poll.join().expect(200);
  }

  @Test
  void submissionsPastTheLimitAreRefusedWhileStoredTasksRun() {
    PlainWorker worker = new PlainWorker(http, "calls", "w");
    String stored = worker.submit();
    http.task(stored);
    List<CompletableFuture<Response>> submissions;
    SharedServers.signal(Server.KAFKA, "STOP");
    try {
      submissions =
          Stream.generate(
                  () ->
                      inThread(
                          () ->
                              http.post(
                                  "/v1/tasks", worker.record(unique("late"), "'delay':'1h'"))))
              .limit(3)
              .toList();
      Response first =
          (Response) CompletableFuture.anyOf(submissions.toArray(CompletableFuture[]::new)).join();

      assertThat(first.problem(429)).contains("max-calls");
      assertThat(worker.runNext()).isEqualTo(stored);
      http.get("/v1/diagnosis").expect(200);
    } finally {
      SharedServers.signal(Server.KAFKA, "CONT");
    }
    assertThat(submissions)
        .map(submission -> submission.join().status())
        .containsExactlyInAnyOrder(202, 202, 429);
  }

  private static CompletableFuture<Response> inThread(Supplier<Response> call) {
    return CompletableFuture.supplyAsync(call, work -> new Thread(work).start());
  }
}
