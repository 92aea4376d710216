package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class HandlerTest {
  record Image(String name, int width) {}

  private static final Task TASK =
      Task.builder("resize").payloadJson("{\"name\":\"a\",\"width\":8,\"new\":1}").build();

  private static Result throwing(Exception exception) {
    return TestAttempt.of(TASK)
        .run(
            attempt -> {
              throw exception;
            });
  }

  @Test
  void aHandlerIsTriedWithNoService() {
    Result result =
        TestAttempt.of(TASK)
            .number(3)
            .run(
                attempt -> new Image("b", attempt.payload(Image.class).width() * attempt.number()));

    assertThat(result.outcome()).isEqualTo(Outcome.SUCCEEDED);
    assertThat(result.json()).contains("{\"name\":\"b\",\"width\":24}");
  }

  @Test
  void exceptionsBecomeOutcomes() {
    Result failed = throwing(new IOException("disk", new IllegalStateException("full")));
    assertThat(failed.outcome()).isEqualTo(Outcome.FAILED);
    assertThat(failed.error().orElseThrow()).contains("IOException: disk", "full");
    assertThat(throwing(new FatalException("no")).outcome()).isEqualTo(Outcome.FATAL);
    assertThat(throwing(new CompletionException(new FatalException("no"))).error()).contains("no");
    assertThat(throwing(new ReleaseException("later")).outcome()).isEqualTo(Outcome.RELEASED);
    assertThat(throwing(new RetryException("busy", Duration.ofSeconds(7))).retryAfter())
        .contains(Duration.ofSeconds(7));
  }

  @Test
  void aValueThatCannotBeWrittenDoesNotUndoTheWork() {
    Result result = TestAttempt.of(TASK).run(attempt -> new Object());

    assertThat(result.outcome()).isEqualTo(Outcome.SUCCEEDED);
    assertThat(result.json())
        .contains("\"[left out: a java.lang.Object cannot be written as JSON]\"");
  }

  @Test
  void aLongResultIsCutOnceToWhatTheServiceKeepsAndGivesItsTrueSize() {
    for (String unit : List.of("x", "é", "€", "😀", "\"\n", "\u0001")) {
      String text = unit.repeat(100_000);
      for (Object value : List.of(text, new RawJson(Json.quote(text)))) {
        String json = TestAttempt.of(TASK).run(attempt -> value).json().orElseThrow();

        assertThat(json.getBytes(UTF_8).length).isBetween(65_500, 65_536);
        assertThat(Json.unquote(json))
            .startsWith(unit.repeat(100))
            .endsWith("… [cut: truncated from " + text.getBytes(UTF_8).length + " bytes]");
      }
    }
  }

  @Test
  void aResultAtTheLimitIsWhole() {
    String text = "x".repeat(65_536 - 2);

    assertThat(TestAttempt.of(TASK).run(attempt -> text).json()).contains('"' + text + '"');
  }

  @Test
  void aCancelledTestAttemptInterruptsTheHandlerButNotTheTest() {
    Handler waiting =
        attempt -> {
          new CountDownLatch(1).await();
          return null;
        };

    assertThat(TestAttempt.of(TASK).cancelled().run(waiting).outcome()).isEqualTo(Outcome.FAILED);
    assertThat(Thread.currentThread().isInterrupted()).isFalse();
  }

  @Test
  void aPayloadComesOutOfAReplyAsItWentIn() throws IOException {
    List<String> payloads =
        List.of(
            "null",
            "true",
            "-1.500e+3",
            "9".repeat(5_000),
            "\"\"",
            "\"Zoë 😀 \\\" \\u00e9 \\ud800, \"",
            "[ ]",
            "{\"\\ud83d\\ude00\":1}",
            "{\"b\" : 1.0,\n \"a\":[{\"payload\":\"}\"}], \"b\":2}",
            "{\"" + "k".repeat(60_000) + "\":1}");
    for (String payload : payloads) {
      for (String form : List.of("{\"payload\":%s}", "{\"payload\" : %s ,\r\n \"id\":\"é\"}")) {
        String task = form.replace("%s", payload);
        byte[] reply = ("{\"tasks\":[" + task + "," + task + "]}").getBytes(UTF_8);

        assertThat(PollReply.parse(reply, null, new TestFlow()).tasks())
            .extracting(Attempt::payloadJson)
            .containsExactly(payload, payload);
      }
    }
  }
}
