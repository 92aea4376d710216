package dev.scheduler.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.scheduler.client.MockService.Answer;
import dev.scheduler.client.MockService.Call;
import dev.scheduler.client.transport.NoAnswerException;
import dev.scheduler.client.transport.Request;
import dev.scheduler.client.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SchedulerClientTest {
  private static final Answer ACCEPTED = new Answer(202, "{\"ids\":[]}");

  @Test
  void manyOrLargeTasksAreSplitWithinTheRequestLimits() {
    Task.Builder small = Task.builder("t");
    Task.Builder large = Task.builder("t").payload("x".repeat(900_000));
    List<Task> tasks =
        Stream.concat(
                Stream.generate(small::build).limit(10_001),
                Stream.generate(large::build).limit(20))
            .toList();
    try (MockService service = new MockService(call -> ACCEPTED)) {
      List<String> ids = SchedulerClient.builder(service.url()).build().submit(tasks);

      assertThat(ids).isEqualTo(tasks.stream().map(Task::id).toList());
      assertThat(service.calls)
          .allMatch(call -> call.body().length() <= 16 << 20)
          .allMatch(call -> call.body().lines().count() <= 10_000);
      assertThat(service.calls.stream().flatMap(call -> call.body().lines()).toList())
          .isEqualTo(tasks.stream().map(Task::toJson).toList());
    }
  }

  @Test
  void g6ASubmitIsResentWithTheSameIdsUntilAnInstanceTakesIt() {
    try (MockService busy = new MockService(call -> new Answer(503, "{}"));
        MockService dying = new MockService(call -> Answer.HANG_UP);
        MockService well = new MockService(call -> ACCEPTED)) {
      String id =
          SchedulerClient.builder(busy.url(), dying.url(), well.url() + "/")
              .build()
              .submit(Task.builder("t").build());

      assertThat(well.calls).singleElement().matches(call -> call.body().contains(id));
      assertThat(busy.calls).isEqualTo(well.calls);
      assertThat(dying.calls).contains(well.calls.get(0));
    }
  }

  @Test
  void idsAndKeysStayTextInTheUrl() {
    String task = "{\"id\":\"a\",\"state\":\"dead\",\"attempts\":2,\"result\":7,\"error\":null}";
    try (MockService service = new MockService(call -> new Answer(200, task))) {
      SchedulerClient client = SchedulerClient.builder(service.url()).build();
      TaskStatus status = client.get("a/b c+é?").orElseThrow();
      client.cancel(TaskRef.of("..").tenant("acme").orderingKey("k&x=1"));
      client.retry(Task.builder("t").id("a").build().ref());

      assertThat(service.calls.stream().map(call -> call.method() + " " + call.target()))
          .containsExactly(
              "GET /v1/tasks/a%2Fb%20c%2B%C3%A9%3F?tenant=default",
              "DELETE /v1/tasks/%2E%2E?tenant=acme&orderingKey=k%26x%3D1",
              "POST /v1/tasks/a/retry?tenant=default&orderingKey=");
      assertThat(service.calls).extracting(Call::authorization).containsOnlyNulls();
      assertThat(status.isFinal()).isTrue();
      assertThat(status.result(Integer.class)).contains(7);
      assertThat(status.error()).isEmpty();
    }
  }

  @Test
  void aRefusalCarriesItsStatusAndDetailAndAnUnknownTaskIsEmpty() {
    try (MockService service =
        new MockService(
            call -> new Answer(call.method().equals("GET") ? 404 : 409, "{\"detail\":\"over\"}"))) {
      SchedulerClient client = SchedulerClient.builder(service.url()).build();

      assertThat(client.get("a")).isEmpty();
      assertThatExceptionOfType(SchedulerException.class)
          .isThrownBy(() -> client.cancel("a"))
          .withMessage("over")
          .matches(refusal -> refusal.status() == 409);
    }
  }

  /** The short timeouts end before the writing has begun. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5, 300})
  void aLargeRequestToAFrozenInstanceTimesOut(int millis) throws IOException {
    try (ServerSocket frozen = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      Transport transport = new Transport(List.of("127.0.0.1:" + frozen.getLocalPort()), null);
      Request request = Request.post("/v1/tasks", new byte[16 << 20], Duration.ofMillis(millis));

      assertThatExceptionOfType(NoAnswerException.class)
          .isThrownBy(() -> transport.call(request))
          .withMessageContaining("timed out");
    }
  }
}
