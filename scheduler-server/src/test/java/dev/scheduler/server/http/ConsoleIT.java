package dev.scheduler.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.server.rig.Browser;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ConsoleIT {
  private static final String MARKUP = "<img src=x onerror=document.title=1 id=planted>";

  private static Browser browser;

  private final Http http = TestService.shared().http();
  private final PlainWorker worker = PlainWorker.inNewPool(http);
  private final String home = TestService.shared().url() + "/#/";

  @BeforeAll
  static void start() throws IOException {
    browser = new Browser();
  }

  @AfterAll
  static void stop() {
    browser.close();
  }

  @Test
  void everyViewHasAnAddressAndShowsMarkupAsText() {
    String id = MARKUP + "/?#&" + worker.pool();
    String encoded = URLEncoder.encode(id, UTF_8).replace("+", "%20");
    http.submit(
        worker.record(
            id,
            "'payload':['" + MARKUP + "',12345678901234567890]",
            "'orderingKey':'" + MARKUP + "'"));
    worker.report(worker.take(), "'outcome':'fatal','error':'" + MARKUP + "'");
    http.put(
            "/v1/schedules/" + encoded + "?tenant=" + worker.pool(),
            "{'cron':'@yearly','task':{'type':'" + MARKUP + "'}}")
        .expect(200);
    Map.of(
            "",
            List.of("Throughput", "Lateness", "Backlog"),
            "tasks?pool=" + worker.pool(),
            List.of(id, "dead"),
            "task?id=" + encoded,
            List.of(id, "It died", "12345678901234567890", "Timeline", "Partition-"),
            "failures?pool=" + worker.pool(),
            List.of(id, "Retry the dead"),
            "pools",
            List.of("Workers", worker.pool()),
            "pool?name=" + worker.pool(),
            List.of("Tenants", "shared"),
            "schedules?tenant=" + worker.pool(),
            List.of(id, "@yearly"),
            "schedule?tenant=" + worker.pool() + "&id=" + encoded,
            List.of(MARKUP, "It has not run yet"),
            "cluster",
            List.of("3 of 3 partitions"),
            "actors?task=" + encoded,
            List.of("Guardian", "Sweeper", id))
        .forEach(
            (view, texts) -> {
              browser.open(home + view);
              browser.awaitText(texts.toArray(String[]::new));
              assertThat(
                      browser
                          .run(
                              "return document.getElementById('planted') === null && document.querySelector('[role=alert]').hidden")
                          .asBoolean())
                  .as(view)
                  .isTrue();
            });
    assertThat(browser.run("return performance.getEntriesByType('resource').map(one => one.name)"))
        .isNotEmpty()
        .allMatch(url -> url.asText().startsWith(TestService.shared().url()));
  }

  @Test
  void aTaskIsFoundAndCancelledByKeyboard() {
    String id = worker.submit();
    browser.open(home + "events");
    browser.awaitText("Seen by");
    browser.type("/" + id + Browser.ENTER);
    browser.awaitText("no-workers", "has no workers", "Timeline", "Cancel");
    browser.type(Browser.TAB + Browser.ENTER);
    browser.acceptQuestion();
    browser.awaitText("It was cancelled");
    assertThat(http.state(id)).isEqualTo("cancelled");
  }

  @Test
  void aGroupsDeadTasksAreRetriedTogether() {
    String id = worker.submit();
    worker.report(worker.take(), "'outcome':'fatal','error':'no ink in tray 2'");
    browser.open(home + "failures?pool=" + worker.pool());
    browser.awaitText("no ink in tray #");
    browser.run("document.querySelector('main .card button').click()");
    browser.acceptQuestion();
    browser.awaitText("Retried 1 task");
    assertThat(http.state(id)).isEqualTo("ready");
  }

  @Test
  void emptyAndWrongViewsSayWhyAndTheThemeIsKept() {
    browser.open(home + "tasks?pool=" + worker.pool());
    browser.awaitText("No task matches.");
    browser.open(home + "tasks?lateBy=soon");
    browser.awaitText("This cannot be shown", "lateBy");
    browser.open(home + "task?id=nowhere");
    browser.awaitText("Not found", "nowhere");
    String colour = "return getComputedStyle(document.body).backgroundColor";
    JsonNode before = browser.run(colour);
    browser.run("document.getElementById('theme').click()");
    browser.open(TestService.shared().url() + "/");
    assertThat(browser.run(colour)).isNotEqualTo(before);
  }
}
