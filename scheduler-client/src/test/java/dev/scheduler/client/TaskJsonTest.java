package dev.scheduler.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TaskJsonTest {
  record Invoice(LocalDate due, Optional<String> note, BigDecimal amount, BigInteger serial) {}

  private static Task read(String singleQuoted) {
    return Task.fromJson(singleQuoted.replace('\'', '"'));
  }

  @Test
  void everyFieldHasAGetterAndSurvivesJson() {
    Task built =
        Task.builder("bill")
            .id("b-1")
            .tenant("acme")
            .pool("money")
            .orderingKey("k")
            .priority(-3)
            .delay(Duration.ofMinutes(5))
            .maxAttempts(2)
            .backoff(Duration.ofSeconds(3))
            .maxBackoff(Duration.ofSeconds(9))
            .timeout(Duration.ofSeconds(7))
            .expireAfter(Duration.ofDays(1))
            .replace()
            .revision(4)
            .traceparent("00-trace")
            .after("first")
            .notify(true)
            .payloadJson("{ \"n\" : 1.10 }")
            .build();
    Task task = Task.fromJson(built.toJson());

    assertThat(task).isEqualTo(built);
    assertThat(
            List.of(
                task.op(),
                task.type().get(),
                task.pool(),
                task.priority(),
                task.maxAttempts().get(),
                task.revision().get(),
                task.traceparent().get(),
                task.notifies(),
                task.payloadJson()))
        .isEqualTo(
            List.of("replace", "bill", "money", -3, 2, 4L, "00-trace", true, "{ \"n\" : 1.10 }"));
    assertThat(
            Stream.of(
                    task.delay(),
                    task.backoff(),
                    task.maxBackoff(),
                    task.timeout(),
                    task.expireAfter())
                .map(time -> time.get().toSeconds()))
        .containsExactly(300L, 3L, 9L, 7L, 86_400L);
    assertThat(task.after()).containsExactly(TaskRef.of("first").tenant("acme").orderingKey(""));
    assertThat(task.runAt()).isEmpty();
  }

  @Test
  void cancelsAndSignalsSurviveJson() {
    for (Task.Builder record :
        List.of(Task.cancel("a"), Task.cancelAll("k"), Task.signal("a", "go").payload(1))) {
      Task task = record.build();
      assertThat(Task.fromJson(task.toJson())).isEqualTo(task);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFF{'type':'t','id':'7','runAt':'2030-01-15T08:00:00Z','timeout':'90s','priority':1}\r\n",
        "{'Type':'t','ID':7,'run_at':'2030-01-15 09:00+0100','timeout':'1m30s','priority':'1','tenant':null}",
        "{'type':'t','id':7,'run-at':'2030-01-15t09:00:00.000+01','timeout':'1.5 Minutes','priority':1,'pool':''}",
        "{'type':'t','id':7,'runAt':'2030-01-15T09:00+01:00[Europe/Berlin]','timeout':'PT1M30S','priority':1}"
      })
  void formsThatPeopleSendGiveTheSameTask(String json) {
    assertThat(read(json))
        .isEqualTo(
            Task.builder("t")
                .id("7")
                .runAt(Instant.parse("2030-01-15T08:00:00Z"))
                .timeout(Duration.ofSeconds(90))
                .priority(1)
                .build());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'id':'a'}                                | type is required
      {'type':'t','dealy':'1s'}                 | dealy
      {'type':'t','runAt':'1s','run_at':'2s'}   | given twice
      {'type':'t','runAt':'2030-01-15T08:00'}   | runAt must be a time with an offset
      {'type':'t','delay':5}                    | delay must be a duration with a unit
      {'type':'t','retry':{'maxAttempts':'x'}}  | maxAttempts must be a whole number
      {'type':'t'}{'type':'u'}                  | exactly one value
      [{'type':'t'}]                            | must be a JSON object
      """)
  void aBadRecordIsRefusedWithItsCause(String json, String cause) {
    assertThatThrownBy(() -> read(json))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void datesOptionalsAndLongNumbersPassTheDefaultCodecUnharmed() {
    Invoice invoice =
        new Invoice(
            LocalDate.of(2030, 1, 15),
            Optional.empty(),
            new BigDecimal("0.10000000000000000000001"),
            BigInteger.TEN.pow(30));
    TaskType<Invoice, Invoice> echo =
        TaskType.of("echo", Invoice.class, Invoice.class, (attempt, given) -> given);
    TestScheduler scheduler = TestScheduler.create().handle(echo);

    assertThat(scheduler.client().submit(echo, invoice).result(Duration.ZERO)).isEqualTo(invoice);
    assertThat(scheduler.submitted().get(0).payloadJson()).contains("\"2030-01-15\"");
  }
}
