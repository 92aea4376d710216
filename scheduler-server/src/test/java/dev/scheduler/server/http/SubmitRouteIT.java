package dev.scheduler.server.http;

import static dev.scheduler.server.rig.TestService.unique;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SubmitRouteIT {
  private static final String TRACE = "00-0123456789abcdef0123456789abcdef-0123456789abcdef-01";

  private final Http http = TestService.shared().http();
  private final PlainWorker worker = PlainWorker.inNewPool(http);

  @Test
  void aBodyMayBeAnArrayOrLinesAndRecordsWithNoIdGetOne() {
    String record = "{'Type':'t','pool':'" + worker.pool() + "'}";

    List<String> ids = new ArrayList<>(http.submit("[" + record + "," + record + "]"));
    ids.addAll(http.submit("\uFEFF" + record + "\r\n\r\n" + record + "\r\n"));

    assertThat(ids).hasSize(4).doesNotHaveDuplicates();
    assertThat(http.list("pool=" + worker.pool())).containsExactlyInAnyOrderElementsOf(ids);
    assertThat(http.submit("[]")).isEmpty();
  }

  @Test
  void aTraceparentHeaderReachesTheWorker() {
    String record = Http.json(worker.record(unique("task")));

    http.raw("POST", "/v1/tasks", BodyPublishers.ofString(record), "traceparent", TRACE)
        .expect(202);

    assertThat(worker.take().path("traceparent").asText()).isEqualTo(TRACE);
  }

  @Test
  void oneInvalidRecordIsNamedAndNoneIsPublished() {
    String body =
        worker.record("fine") + "\n" + worker.record("wrong", "'runAt':'2030-01-01 10:00'");

    assertThat(http.post("/v1/tasks", body).problem(400)).contains("2", "runAt", "offset");
    assertThat(http.post("/v1/tasks", "").problem(400)).contains("empty");
    assertThat(http.list("pool=" + worker.pool())).isEmpty();
  }

  @Test
  void aRecordOfTheGreatestSizeRunsAndOneByteMoreIsTooLarge() {
    String id = unique("task");
    String padding = "x".repeat(1_000_000 - worker.record(id, "'payload':''").length());

    assertThat(
            http.post("/v1/tasks", worker.record(id, "'payload':'x" + padding + "'")).problem(413))
        .contains("1,000,000");
    http.submit(worker.record(id, "'payload':'" + padding + "'"));

    assertThat(worker.take().path("payload").asText()).isEqualTo(padding);
  }

  @Test
  void aRequestPastItsLimitsIsTooLargeWhetherOrNotItSaysItsLength() {
    byte[] large = " ".repeat((16 << 20) + 1).getBytes(UTF_8);

    assertThat(http.post("/v1/tasks", worker.record("a").repeat(10_001)).problem(413))
        .contains("10,000");
    assertThat(http.raw("POST", "/v1/tasks", BodyPublishers.ofByteArray(large)).problem(413))
        .contains("16 MiB");
    assertThat(
            http.raw(
                    "POST",
                    "/v1/tasks",
                    BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(large)))
                .problem(413))
        .contains("16 MiB");
    assertThat(http.list("pool=" + worker.pool())).isEmpty();
  }

  /** Many clients, Python's among them, read nothing until they have sent all. */
  @Test
  void aClientThatSendsTooMuchBeforeItReadsStillLearnsWhy() throws IOException {
    int length = 20 << 20;
    URI url = URI.create(http.url().get());
    try (Socket socket = new Socket(url.getHost(), url.getPort())) {
      String head =
          "POST /v1/tasks HTTP/1.1\r\nHost: %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n";
      socket.getOutputStream().write(head.formatted(url.getAuthority(), length).getBytes(UTF_8));
      socket.getOutputStream().write(new byte[length]);

      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 413")
          .contains("16 MiB");
    }
  }
}
