package dev.scheduler.server.http;

import static dev.scheduler.server.rig.TestService.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.client.Schedule;
import dev.scheduler.client.ScheduleStatus;
import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.Schedules;
import dev.scheduler.client.Task;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleRoutesIT {
  private final Http http = TestService.shared().http();
  private final PlainWorker worker = PlainWorker.inNewPool(http);
  private final String id = TestService.unique("schedule");
  private final String path = "/v1/schedules/" + id;

  @Test
  void runsAreOrdinaryTasksAndSkippedOnesShowTheirReason() {
    http.put(
            path,
            "{'every':'1s','task':{'type':'t','pool':'%s','orderingKey':'k','payload':[1.10]}}"
                .formatted(worker.pool()))
        .expect(200);
    JsonNode first = worker.take();
    assertThat(first.path("id").asText()).isEqualTo(id + "@" + first.path("runAt").asText());
    assertThat(http.get("/v1/tasks/" + first.path("id").asText()).body()).contains("[1.10]");
    eventually()
        .untilAsserted(
            () ->
                assertThat(http.get(path).expect(200).at("/runs/0/reason").asText())
                    .contains("not final"));
    assertThat(http.get(path).expect(200).at("/runs/1/state").asText()).isEqualTo("running");
    assertThat(http.post(path + "/pause", "").expect(200).path("next").isNull()).isTrue();
    JsonNode again = http.post(path + "/run?at=" + first.path("runAt").asText(), "").expect(200);
    assertThat(again.path("run")).isEqualTo(first.path("id"));
    assertThat(Http.each(again.path("runs"), "outcome")).containsOnlyOnce("made");
    String byHand = http.post(path + "/run", "").expect(200).path("run").asText();
    assertThat(http.delete("/v1/tasks/" + byHand).expect(200).path("state").asText())
        .isEqualTo("cancelled");
    http.delete(path).expect(200);
    assertThat(http.get(path).problem(404)).contains(id);
    assertThat(http.list("state=cancelled")).contains(byHand).doesNotContain("\1" + id);
  }

  @Test
  void whatGetGivesCanBePutBackAsItIsSaved() {
    http.put(
            path,
            "{'Cron':' 30  2 * * mon-fri ','zone':'europe/berlin','start_at':'2040-01-01 00:00Z','end-at':'','jitter':0,'task':{'type':'t','payload':'é'}}")
        .expect(200);
    String saved = http.get(path).body();
    JsonNode again =
        http.raw("PUT", path, BodyPublishers.ofString("\uFEFF" + saved + "\r\n")).expect(200);
    assertThat(again.path("effect").asText()).isEqualTo("unchanged");
    assertThat(again.path("next").asText()).isEqualTo("2040-01-02T01:30:00.000Z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'task':{'type':'t'}}                                | give cron
      {'cron':'@daily','every':'1h','task':{'type':'t'}}   | both cron and every
      {'every':'10ms','task':{'type':'t'}}                 | at least 1s
      {'cron':'0 25 * * *','task':{'type':'t'}}            | hour field
      {'cron':'0 0 30 2 *','task':{'type':'t'}}            | never fires
      {'cron':'@daily','zone':'Berlin'}                    | Europe/Berlin
      {'cron':'@daily','overlaps':'skip'}                  | nearest is overlap
      {'cron':'@daily','missed':'none'}                    | latest, all, skip
      {'cron':'@daily'}                                    | task is required
      {'cron':'@daily','task':{}}                          | task: type
      {'cron':'@daily','task':{'type':'t','delay':'1s'}}   | leave out runAt
      {'cron':'@daily','task':{'type':'t','tenant':'b'}}   | ?tenant=
      """)
  void aWrongScheduleNamesItsCause(String body, String cause) {
    assertThat(http.put(path, body).problem(400)).contains(cause);
    http.get(path).problem(404);
  }

  @Test
  void anExpressionCanBeTried() {
    assertThat(
            http.get(
                    "/v1/cron?expression=30+2+*+*+*&zone=Europe/Berlin&after=2027-03-27T12:00+01:00&count=2")
                .expect(200)
                .path("next"))
        .hasToString(Http.json("['2027-03-28T01:00:00.000Z','2027-03-29T00:30:00.000Z']"));
    assertThat(http.get("/v1/cron?expression=@daily&count=1001").problem(400)).contains("count");
  }

  @Test
  void theSdkSavesListsAndSteersATenantsSchedules() {
    Schedules schedules = SchedulerClient.builder(TestService.shared().url()).build().schedules(id);
    List<String> ids = List.of("a/b", "b", "c c", "ü");
    ids.forEach(
        name ->
            schedules.put(
                Schedule.every(name, Duration.ofDays(1), Task.builder("t").pool(worker.pool()))));
    assertThat(http.all("/v1/schedules?limit=3&tenant=" + id, "schedules"))
        .extracting(one -> one.path("id").asText())
        .isEqualTo(ids);
    assertThat(schedules.pause("a/b").next()).isEmpty();
    assertThat(schedules.resume("a/b").next()).isPresent();
    String run = schedules.run("ü");
    assertThat(worker.runNext()).isEqualTo(run);
    assertThat(schedules.get("ü").orElseThrow().runs().get(0).taskId()).hasValue(run);
    schedules.delete("b");
    assertThat(schedules.list()).extracting(ScheduleStatus::id).containsExactly("a/b", "c c", "ü");
  }
}
