package dev.scheduler.server.sdk;

import static dev.scheduler.server.rig.TestService.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.scheduler.server.rig.Authority;
import dev.scheduler.server.rig.TestService;
import dev.scheduler.server.sdk.FaultyProxy.Fault;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import nl.altindag.ssl.SSLFactory;
import nl.altindag.ssl.pem.util.PemUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds every SDK to the same behaviour. Each test runs for all languages at once. */
@Tag("sdks")
class ConformanceIT {
  private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
  private static final String TRACED = "'traceparent':'00-" + TRACE + "-00f067aa0ba902b7-01'";
  private static final String ONCE = "'retry':{'maxAttempts':1}";
  private static final String FOR_EVER = "{'ms':600000}";

  @TempDir static Path folder;
  private static TestService service;
  private static Path python;

  private interface Scenario {
    void run(Trial trial) throws Exception;
  }

  @BeforeAll
  static void start() throws IOException {
    python = Packages.python(folder);
    service =
        TestService.start(
            "conformance",
            Map.of(
                "tokens",
                List.of(
                    Map.of("name", "admin", "secret", Trial.ADMIN, "role", "admin"),
                    Map.of(
                        "name",
                        "worker",
                        "secret",
                        Trial.WORKER,
                        "role",
                        "worker",
                        "pools",
                        List.of("*")))));
  }

  @AfterAll
  static void stop() {
    service.close();
  }

  @Test
  void payloadsAndTheContextReachTheHandlerAndEachOutcomeComesBack() {
    inEachLanguage(
        trial -> {
          String numbers =
              "[123456789012345678901234567890,9007199254740993,0.1000000000000000000001]";
          trial.submit("echo", "numbers", numbers);
          trial.submit("echo", "text", "{'é':['\\u0000 \\ud83d\\ude00 \\u2028',null,true]}");
          trial.submit("context", "context", "null", "'orderingKey':'k/1 é'", TRACED);
          Stream.of("error", "fatal", "retry")
              .forEach(
                  how ->
                      trial.submit(
                          "fail",
                          how,
                          "{'how':'" + how + "'}",
                          "'retry':{'maxAttempts':2,'backoff':'1ms'}"));
          trial.submit("large", "large", "{'bytes':200000}");
          trial.submit("unknown", "unknown", "null");
          trial.start();

          trial.await("numbers", "succeeded");
          assertThat(trial.http.get("/v1/tasks/numbers?tenant=" + trial.pool).body())
              .contains("\"result\":" + numbers);
          assertThat(trial.await("text", "succeeded").path("result"))
              .isEqualTo(trial.task("text").path("payload"));
          assertThat(trial.result("context"))
              .contains(
                  "'id':'context'",
                  "'tenant':'" + trial.pool,
                  "'type':'context'",
                  "'orderingKey':'k/1 é'",
                  "'attempt':1",
                  TRACE);
          assertThat(trial.await("error", "dead").path("attempts").asInt()).isEqualTo(2);
          assertThat(trial.await("fatal", "dead").path("attempts").asInt()).isEqualTo(1);
          assertThat(Instant.parse(trial.await("retry", "retrying").path("nextAttemptAt").asText()))
              .isAfter(Instant.now().plus(Duration.ofMinutes(50)));
          assertThat(
                  Stream.of("error", "fatal", "retry")
                      .map(id -> trial.task(id).path("error").asText()))
              .allMatch(error -> error.contains("as asked"));
          assertThat(trial.result("large"))
              .hasSizeLessThan(66_000)
              .contains("[cut: truncated from 20000");
          assertThat(trial.events("unknown")).containsExactly("scheduled");

          trial.submit("fail", "hold", "{'how':'hold'}");
          eventually().until(() -> trial.events("hold").contains("released"));
          eventually().until(() -> heldBack(trial));
        });
  }

  /** Whether a new task of the type {@code fail} is told that it is held. */
  private static boolean heldBack(Trial trial) {
    String id = TestService.unique("behind");
    trial.submit("fail", id, "{'how':'fatal'}");
    return trial.http.task(id + "/why?tenant=" + trial.pool).path("reason").asText().equals("held");
  }

  @Test
  void flowsResumeWaitAndGather() {
    inEachLanguage(
        trial -> {
          trial.submit("resume", "resume", "null", "'retry':{'backoff':'1ms'}");
          trial.submit("approve", "answered", FOR_EVER);
          trial.submit("approve", "unanswered", "{'ms':100}");
          trial.submit("twice", "twice", "null");
          trial.submit("total", "total", "null", "'after':['three','four']");
          trial.submit("square", "three", "3");
          trial.submit("square", "four", "4");
          trial.submit("sum", "none", sum(trial, IntStream.empty()));
          trial.submit("sum", "broken", sum(trial, IntStream.of(1, -1)));
          trial.start();

          assertThat(trial.result("resume")).isEqualTo("1");
          assertThat(trial.printed()).containsOnlyOnce("stepped resume");
          assertThat(trial.task("resume").path("progress").asText()).isEqualTo("half");
          assertThat(trial.result("unanswered")).isEqualTo("'timeout'");
          trial.http.submit(
              "{'op':'signal','id':'answered','signal':'no','payload':{'by':7},'tenant':'"
                  + trial.pool
                  + "'}");
          assertThat(trial.result("answered")).contains("'signal':'no'", "'payload':{'by':7}");
          assertThat(trial.await("twice", "dead").path("error").asText())
              .contains("two steps", "same");
          assertThat(trial.result("total")).isEqualTo("25");
          assertThat(trial.result("none")).isEqualTo("0");
          assertThat(trial.await("broken", "dead").path("error").asText()).contains("squares");
        });
  }

  @Test
  void aParentInEachLanguageHasChildrenInTheNextThroughSeveralPages() throws Exception {
    List<Trial> trials = new ArrayList<>();
    try {
      for (Language language : Language.values()) {
        Trial trial = new Trial(service, language.command(python), folder);
        trials.add(trial);
        trial.settings.put("CONFORMANCE_SLOTS", "50");
        trial.start();
      }
      for (int i = 0; i < trials.size(); i++) {
        trials
            .get(i)
            .submit(
                "sum",
                "parent",
                sum(trials.get((i + 1) % trials.size()), IntStream.rangeClosed(1, 1_200)));
      }
      assertThat(trials.stream().map(trial -> trial.result("parent")))
          .containsOnly(Long.toString(1_200L * 1_201 * 2_401 / 6));
    } finally {
      for (Trial trial : trials) {
        trial.close();
      }
    }
  }

  @Test
  void everyTaskSucceedsOnceThroughAProxyThatDropsDelaysAndRefuses() {
    inEachLanguage(
        trial -> {
          // Every fourth call meets a fault, and each kind comes in turn, for polls and for the
          // others.
          List<Fault> faults =
              List.of(
                  Fault.DROP_REPLY,
                  Fault.REFUSE,
                  Fault.DELAY_REQUEST,
                  Fault.DROP_REQUEST,
                  Fault.DELAY_REPLY);
          Map<Boolean, AtomicInteger> counts =
              Map.of(true, new AtomicInteger(), false, new AtomicInteger());
          trial.proxy.rule =
              call -> {
                int count = counts.get(call.isPoll()).incrementAndGet();
                return count % 4 == 0 ? faults.get(count / 4 % faults.size()) : Fault.NONE;
              };
          List<String> ids = IntStream.range(0, 24).mapToObj(n -> "n" + n).toList();
          trial.http.submit(
              ids.stream()
                  .map(id -> trial.record("nap", id, "{'ms':0}", "'orderingKey':'line'"))
                  .collect(Collectors.joining()));
          trial.submit("sum", "flow", sum(trial, IntStream.of(1, 2, 3)));
          trial.start();

          trial.await("n23", "succeeded");
          assertThat(trial.result("flow")).isEqualTo("14");
          assertThat(trial.printed())
              .filteredOn(line -> line.startsWith("started"))
              .isEqualTo(ids.stream().map(id -> "started " + id).toList());
          assertThat(counts.values()).allMatch(count -> count.get() >= 4 * faults.size());
        });
  }

  @Test
  void resultsAreBatchedAndSplitOrCutForAProxyThatLimitsTheirSize() {
    inEachLanguage(
        trial -> {
          trial.proxy.rule =
              call ->
                  call.body().length() > 20_000
                      ? Fault.TOO_LARGE
                      : call.isResults() ? Fault.DELAY_REPLY : Fault.NONE;
          trial.settings.put("CONFORMANCE_SLOTS", "20");
          trial.http.submit(
              IntStream.range(0, 12)
                  .mapToObj(
                      n ->
                          trial.record(
                              "large",
                              "n" + n,
                              "{'bytes':" + (n == 0 ? 30_000 : 5_000) + "}",
                              ONCE))
                  .collect(Collectors.joining()));
          trial.task("n11");
          trial.start();

          assertThat(trial.result("n0")).contains("[cut:");
          assertThat(IntStream.range(1, 12).mapToObj(n -> trial.result("n" + n).length()))
              .containsOnly(5_002);
          assertThat(trial.proxy.calls)
              .anyMatch(call -> call.isResults() && call.body().split("\"token\"", -1).length > 2);
        });
  }

  @Test
  void aCancelAndATimeoutStopTheHandlerAndARetiredWorkerLeaves() {
    inEachLanguage(
        trial -> {
          trial.submit("nap", "cancelled", FOR_EVER);
          trial.start();
          trial.awaitPrinted("started cancelled");
          trial.submit("nap", "slow", FOR_EVER, "'timeout':'1s'", ONCE);
          trial.http.delete("/v1/tasks/cancelled?tenant=" + trial.pool).expect(202);

          trial.awaitPrinted("stopped cancelled");
          trial.awaitPrinted("stopped slow");
          String worker =
              trial
                  .await("cancelled", "cancelled")
                  .path("history")
                  .findValuesAsText("worker")
                  .get(0);
          trial.http.post("/v1/workers/" + worker + "/drain", "").expect(200);
          assertThat(trial.awaitExit()).isZero();
        });
  }

  @Test
  void pollsGoOnWhileAHandlerKeepsItsThreadBusyAndWhileTheWorkerDrains() {
    inEachLanguage(
        trial -> {
          trial.lease("3s");
          trial.submit("spin", "busy", "{'ms':5000}", ONCE);
          Process worker = trial.start();
          trial.awaitPrinted("started busy");
          worker.destroy();

          assertThat(trial.awaitExit()).isIn(0, 143);
          assertThat(trial.events("busy")).containsExactly("scheduled", "started", "succeeded");
          assertThat(trial.proxy.calls)
              .anyMatch(call -> call.body().matches("(?s).*\"leaving\": ?true.*"));
        });
  }

  @Test
  void aDrainTakesNothingNewAndHandsBackWhatOutlastsIt() {
    inEachLanguage(
        trial -> {
          trial.settings.put("CONFORMANCE_DRAIN_MS", "1500");
          trial.submit("nap", "long", FOR_EVER, ONCE);
          Process worker = trial.start();
          trial.awaitPrinted("started long");
          worker.destroy();
          eventually()
              .until(
                  () ->
                      trial.proxy.calls.stream()
                          .anyMatch(call -> call.body().matches("(?s).*\"slots\": ?0.*")));
          trial.submit("nap", "new", FOR_EVER);

          assertThat(trial.awaitExit()).isIn(0, 143);
          assertThat(trial.events("long")).containsExactly("scheduled", "started", "released");
          assertThat(trial.printed()).doesNotContain("started new");
        });
  }

  @Test
  void aWorkerMovesPastAddressesThatRefuseOrFreezeAndKeepsItsAttempt() {
    inEachLanguage(
        trial -> {
          FaultyProxy refusing = trial.anotherProxy(null);
          FaultyProxy spare = trial.anotherProxy(null);
          refusing.rule = call -> Fault.DROP_REQUEST;
          trial.settings.put(
              "SCHEDULER_URL", String.join(",", refusing.url(), trial.proxy.url(), spare.url()));
          trial.lease("8s");
          trial.submit("nap", "held", FOR_EVER, ONCE);
          trial.start();
          trial.awaitPrinted("started held");
          trial.proxy.rule = call -> Fault.FREEZE;

          eventually().until(() -> spare.calls.stream().anyMatch(FaultyProxy.Call::isPoll));
          trial.submit("square", "next", "2");
          assertThat(trial.result("next")).isEqualTo("4");
          assertThat(trial.events("held")).containsExactly("scheduled", "started");
        });
  }

  @Test
  void aWorkerThatIsCutOffStopsItsAttemptsIfAskedToAndGoesOnAfterwards() {
    inEachLanguage(
        trial -> {
          trial.settings.put("CONFORMANCE_STOP_WHEN_CUT_OFF", "1");
          trial.lease("3s");
          trial.submit("nap", "held", FOR_EVER);
          trial.start();
          trial.awaitPrinted("started held");
          trial.proxy.rule = call -> Fault.REFUSE;
          trial.awaitPrinted("stopped held");
          trial.proxy.rule = call -> Fault.NONE;

          eventually().until(() -> Collections.frequency(trial.printed(), "started held") >= 2);
        });
  }

  @Test
  void aWorkerTrustsItsOwnAuthorityAndEndsOnAWrongToken() throws IOException {
    Authority authority = Authority.in(folder.resolve("authority"));
    SSLContext tls =
        SSLFactory.builder()
            .withIdentityMaterial(
                PemUtils.loadIdentityMaterial(
                    Path.of(authority.file("instance.pem")),
                    Path.of(authority.file("instance.key"))))
            .build()
            .getSslContext();
    inEachLanguage(
        trial -> {
          trial.settings.putAll(
              Map.of(
                  "SCHEDULER_URL",
                  trial.anotherProxy(tls).url(),
                  "CONFORMANCE_CA_FILE",
                  authority.file("ca.pem"),
                  "SCHEDULER_TOKEN",
                  "wrong-0123456789abcdef"));
          trial.start();
          assertThat(trial.awaitExit()).isEqualTo(1);
          assertThat(trial.errors()).containsIgnoringCase("token").doesNotContain("wrong-0123");

          trial.settings.put("SCHEDULER_TOKEN", Trial.WORKER);
          trial.start();
          assertThat(call(trial, "'call':'submit','ids':['a'],'pool':'p','delayMs':0"))
              .contains("'status':403");
        });
  }

  @Test
  void theClientMakesEachCallAndSubmitsOnceThoughAReplyIsLost() {
    inEachLanguage(
        trial -> {
          trial.settings.put("SCHEDULER_TOKEN", Trial.ADMIN);
          AtomicInteger submits = new AtomicInteger();
          trial.proxy.rule =
              call ->
                  call.path().equals("/v1/tasks") && submits.getAndIncrement() == 0
                      ? Fault.DROP_REPLY
                      : Fault.NONE;
          trial.start();
          String idle = "'pool':'" + trial.pool + "-idle'";
          String odd = "a/b c+é%?";

          assertThat(
                  call(
                      trial,
                      "'call':'submit','ids':['now'],'delayMs':0,'pool':'" + trial.pool + "'"))
              .isEqualTo("['now']");
          assertThat(call(trial, "'call':'wait','id':'now','ms':20000"))
              .contains("'state':'succeeded'", "'result':'now'");
          assertThat(trial.task("now").path("traceparent").asText()).contains(TRACE);
          call(
              trial,
              "'call':'submit','delayMs':3600000,"
                  + idle
                  + IntStream.range(0, 1_100)
                      .mapToObj(n -> "'n" + n + "'")
                      .collect(Collectors.joining(",", ",'ids':['" + odd + "','..',", "]")));
          assertThat(call(trial, "'call':'get','id':'" + odd + "'")).isEqualTo("'scheduled'");
          assertThat(call(trial, "'call':'get','id':'unknown'")).isEqualTo("null");
          assertThat(call(trial, "'call':'wait','id':'n1','ms':50"))
              .contains("'state':'scheduled'");
          assertThat(call(trial, "'call':'cancel','id':'..'")).isEqualTo("'cancelled'");
          assertThat(call(trial, "'call':'cancel','id':'now'"))
              .contains("'status':409", "succeeded");
          eventually()
              .until(() -> call(trial, "'call':'list','state':'scheduled'," + idle).equals("1101"));
          assertThat(call(trial, "'call':'bulk','state':'scheduled'," + idle)).isEqualTo("1101");
          assertThat(call(trial, "'call':'schedule','id':'hourly'," + idle))
              .contains("'paused':true", "'ids':['hourly']", "'gone':true");
          trial.submit("approve", "asked", FOR_EVER);
          call(trial, "'call':'signal','id':'asked','signal':'yes','payload':[1]");
          assertThat(trial.result("asked")).contains("'signal':'yes'", "'payload':[1]");
        });
  }

  @Test
  void aBusyWorkerHoldsTasksAheadOnlyWhereThePoolIsElastic() {
    inEachLanguage(
        trial -> {
          Predicate<FaultyProxy.Call> asksAhead =
              call -> call.body().matches("(?s).*\"ahead\": ?[1-9].*");
          Runnable burst =
              () -> {
                String id = TestService.unique("burst");
                trial.submit("sum", id, sum(trial, IntStream.range(0, 500)));
                trial.result(id);
              };
          trial.settings.put("CONFORMANCE_SLOTS", "40");
          trial
              .http
              .patch("/v1/pools/" + trial.pool, "{'types':{'other':{'maxRunning':1}}}")
              .expect(200);
          trial.start();
          burst.run();
          assertThat(trial.proxy.calls)
              .noneMatch(asksAhead)
              .noneMatch(call -> call.body().contains("unhurried"));

          trial.http.delete("/v1/pools/" + trial.pool).expect(200);
          eventually()
              .until(
                  () -> {
                    burst.run();
                    return trial.proxy.calls.stream().anyMatch(asksAhead);
                  });
        });
  }

  private static String sum(Trial children, IntStream numbers) {
    return "{'pool':'" + children.pool + "','numbers':" + numbers.boxed().toList() + "}";
  }

  private static String call(Trial trial, String fields) {
    String id = TestService.unique("call");
    trial.submit("call", id, "{'tenant':'" + trial.pool + "'," + fields + "}", TRACED, ONCE);
    return trial.result(id);
  }

  private static void inEachLanguage(Scenario scenario) {
    Map<Language, CompletableFuture<Void>> runs = new EnumMap<>(Language.class);
    for (Language language : Language.values()) {
      runs.put(
          language,
          CompletableFuture.runAsync(
              () -> run(language, scenario), work -> new Thread(work).start()));
    }
    assertAll(runs.values().stream().map(run -> run::join));
  }

  private static void run(Language language, Scenario scenario) {
    try (Trial trial = new Trial(service, language.command(python), folder)) {
      try {
        scenario.run(trial);
      } catch (Exception | AssertionError e) {
        throw new AssertionError(language + ": " + e + "\n" + trial.errors(), e);
      }
    } catch (Exception e) {
      throw new IllegalStateException(language + " could not be tried", e);
    }
  }
}
