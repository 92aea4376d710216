package dev.scheduler.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TaskTest {
  @Test
  void everyFieldIsWrittenUnderItsName() {
    Task task =
        Task.builder("mail")
            .id("a\"b")
            .replace()
            .revision(4)
            .tenant("acme")
            .pool("smtp")
            .orderingKey("user-1")
            .runAt(Instant.parse("2030-01-01T00:00:00Z"))
            .priority(-2)
            .maxAttempts(3)
            .backoff(Duration.ofNanos(1))
            .maxBackoff(Duration.ofSeconds(9))
            .timeout(Duration.ofMinutes(1))
            .expireAfter(Duration.ofSeconds(5))
            .traceparent("00-ab-cd-01")
            .payloadJson(" {\"z\":1.50, \"a\":\"é\"}\n")
            .build();

    assertThat(task.toJson())
        .isEqualTo(
            """
            {"op":"replace","id":"a\\"b","type":"mail","tenant":"acme","pool":"smtp",\
            "orderingKey":"user-1","runAt":"2030-01-01T00:00:00Z","priority":-2,\
            "retry":{"maxAttempts":3,"backoff":"1ms","maxBackoff":"9000ms"},"timeout":"60000ms",\
            "expireAfter":"5000ms","revision":4,"traceparent":"00-ab-cd-01",\
            "payload":{"z":1.50, "a":"é"}}""");
  }

  @Test
  void aCancelRecordHoldsOnlyTheIdentity() {
    assertThat(Task.cancel("a").tenant("acme").build().toJson())
        .isEqualTo("{\"op\":\"cancel\",\"id\":\"a\",\"tenant\":\"acme\"}");
  }

  @Test
  void eachTaskOfABuilderGetsItsOwnId() {
    Task.Builder builder = Task.builder("t").payload(Map.of("n", 1));
    Task first = builder.build();

    assertThat(first.id()).isNotEqualTo(builder.build().id());
    assertThat(first.toJson()).contains(first.id(), "\"payload\":{\"n\":1}");
  }

  @Test
  void whatTheServiceWouldRejectIsRefusedWithTheCause() {
    refused(() -> Task.builder("a\nb"), "control character");
    refused(() -> Task.builder("t").id("x".repeat(257)), "256");
    refused(() -> Task.builder("t").pool(".hidden"), "pool");
    refused(() -> Task.builder("t").priority(10), "-9 to 9");
    refused(() -> Task.builder("t").payloadJson("1,\"tenant\":\"other\""), "not JSON");
    refused(() -> Task.builder("t").payloadJson("{} {}"), "one value");
    refused(() -> Task.builder("t").payloadJson("\"open"), "not JSON");
    refused(() -> Task.builder("t").payload("x".repeat(1_000_000)).build(), "limit");
    refused(() -> Task.builder("t").runAt(Instant.EPOCH).delay(Duration.ZERO).build(), "not both");
    refused(() -> Task.builder("t").payloadJson("{\"\\ud800\":1}"), "surrogate");
    refused(() -> Task.builder("t").payloadJson("[".repeat(200) + "]".repeat(200)), "deep");
    refused(() -> Task.builder("t").expireAfter(Duration.ZERO), "above zero");
    refused(() -> Task.builder("t").replace().build(), "id");
  }

  private static void refused(Runnable building, String cause) {
    assertThatIllegalArgumentException().isThrownBy(building::run).withMessageContaining(cause);
  }
}
