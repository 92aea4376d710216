package dev.scheduler.server.handler;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.scheduler.client.Outcome;
import dev.scheduler.client.Result;
import dev.scheduler.client.Task;
import dev.scheduler.client.TestAttempt;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ForwardHandlerTest {
  private static final Duration CAP = Duration.ofHours(1);

  private final List<String> calls = new CopyOnWriteArrayList<>();
  private String origin;
  private HttpServer server;
  private ForwardHandler handler;
  private volatile HttpHandler target;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", exchange -> target.handle(exchange));
    server.start();
    origin = "http://127.0.0.1:" + server.getAddress().getPort();
    handler =
        new ForwardHandler(
            origin.replace("//", "//app:p%40ss@") + "/hook",
            Map.of("X-Key", "k"),
            CAP,
            ForwardHandler.Webhook.NONE);
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private Result forwardTo(HttpHandler target) {
    this.target = target;
    return TestAttempt.of(Task.builder("t").id("a").payloadJson("[1.50]").build()).run(handler);
  }

  private Result answering(int status, String retryAfter) {
    return forwardTo(
        exchange -> {
          exchange.getResponseHeaders().add("Retry-After", retryAfter);
          exchange.sendResponseHeaders(status, -1);
          exchange.close();
        });
  }

  /** Redirects {@code /hook}, and answers 204 elsewhere. */
  private Result redirecting(int status, String location) {
    calls.clear();
    return forwardTo(
        exchange -> {
          calls.add(
              String.join(
                  " ",
                  exchange.getRequestMethod(),
                  exchange.getRequestURI().toString(),
                  exchange.getRequestHeaders().getFirst("Authorization"),
                  new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
          exchange.getResponseHeaders().add("Location", location);
          boolean moved = exchange.getRequestURI().toString().equals("/hook");
          exchange.sendResponseHeaders(moved ? status : 204, -1);
          exchange.close();
        });
  }

  @Test
  void theTaskIsTheBodyAndTheReplyIsTheResult() {
    Result echoed =
        forwardTo(
            exchange -> {
              byte[] body = exchange.getRequestBody().readAllBytes();
              boolean keyed = "k".equals(exchange.getRequestHeaders().getFirst("X-Key"));
              exchange.sendResponseHeaders(keyed ? 200 : 401, body.length);
              exchange.getResponseBody().write(body);
              exchange.close();
            });

    assertThat(echoed.json().orElseThrow())
        .startsWith("{\"id\":\"a\",\"tenant\":\"default\",\"type\":\"t\",\"payload\":[1.50],")
        .doesNotContain("token");
  }

  @Test
  void theStatusDecidesTheOutcome() {
    assertThat(answering(204, "").outcome()).isEqualTo(Outcome.SUCCEEDED);
    for (int status : new int[] {408, 429, 500, 503}) {
      assertThat(answering(status, "").outcome()).isEqualTo(Outcome.FAILED);
    }
    for (int status : new int[] {302, 400, 404}) {
      assertThat(answering(status, "").outcome()).isEqualTo(Outcome.FATAL);
    }
    assertThat(forwardTo(HttpExchange::close).outcome()).isEqualTo(Outcome.FAILED);
  }

  @Test
  void retryAfterIsSecondsOrADate() {
    assertThat(answering(429, "120").retryAfter()).contains(Duration.ofMinutes(2));
    String soon =
        DateTimeFormatter.RFC_1123_DATE_TIME.format(
            ZonedDateTime.now(ZoneOffset.UTC).plusMinutes(30));
    assertThat(answering(503, soon).retryAfter().orElseThrow())
        .isBetween(Duration.ofMinutes(20), Duration.ofMinutes(30));
  }

  @Test
  void aRetryAfterThatAsksForNoPauseLeavesItToTheBackoff() {
    for (String value : List.of("0", "000", "-5", "Wed, 01 Jan 2020 00:00:00 GMT", "soon")) {
      assertThat(answering(503, value).retryAfter()).isEmpty();
    }
  }

  @Test
  void aRetryAfterOfCenturiesIsCapped() {
    for (String value : List.of("9999999999", "9".repeat(40), "Fri, 31 Dec 9999 23:59:59 GMT")) {
      Result result = answering(429, value);

      assertThat(result.retryAfter()).contains(CAP);
      assertThat(result.error()).contains("HTTP status 429 (Retry-After is cut to 1h)");
    }
  }

  @Test
  void aRedirectThatKeepsThePostIsFollowedOnTheSameOriginWithTheCredentials() {
    Map.of("/hook/", "/hook/", "next", "/next", "?v=2", "/hook?v=2", origin + "/new", "/new")
        .forEach(
            (location, path) -> {
              for (int status : new int[] {307, 308}) {
                assertThat(redirecting(status, location).outcome()).isEqualTo(Outcome.SUCCEEDED);
                assertThat(calls).hasSize(2);
                assertThat(calls.get(1)).startsWith("POST " + path + " Basic YXBwOnBAc3M= {\"id\"");
              }
            });
  }

  @Test
  void anyOtherRedirectIsFatalAndNamesItsTarget() throws IOException {
    assertThat(redirecting(302, "/login?session=secret").error().orElseThrow())
        .contains("302", origin + "/login")
        .doesNotContain("secret", "app:");
    HttpServer other =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    other.start();
    try {
      for (String elsewhere :
          List.of(
              origin.replace("http:", "https:") + "/a",
              origin.replace("127.0.0.1", "localhost") + "/a",
              "http://127.0.0.1:" + other.getAddress().getPort() + "/a",
              "/a b")) {
        Result result = redirecting(307, elsewhere);

        assertThat(result.outcome()).isEqualTo(Outcome.FATAL);
        assertThat(result.error().orElseThrow()).contains("redirected to " + elsewhere);
        assertThat(calls).hasSize(1);
      }
    } finally {
      other.stop(0);
    }
  }

  @Test
  void aLoopOfRedirectsEnds() {
    assertThat(redirecting(308, "/hook").error().orElseThrow()).contains("5 redirects");
    assertThat(calls).hasSize(6);
  }

  @Test
  void aHostWithAnUnderscoreIsRefusedByName() {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                new ForwardHandler(
                    "http://app:secret@my_app:3000", Map.of(), CAP, ForwardHandler.Webhook.NONE))
        .withMessageContaining("my_app has an underscore")
        .withMessageNotContaining("secret");
  }

  @Test
  void aLongReplyIsCutWithItsAnnouncedSize() {
    Result result =
        forwardTo(
            exchange -> {
              exchange.sendResponseHeaders(200, 5_000_000);
              exchange.getResponseBody().write("x".repeat(5_000_000).getBytes(UTF_8));
              exchange.close();
            });

    assertThat(result.json().orElseThrow()).endsWith("x… [cut: truncated from 5000000 bytes]\"");
  }

  @Test
  void anEndlessReplyIsCutAndStillSucceeds() {
    Result result =
        forwardTo(
            exchange -> {
              exchange.sendResponseHeaders(200, 0);
              while (true) {
                exchange.getResponseBody().write("x".repeat(8_192).getBytes(UTF_8));
              }
            });

    assertThat(result.json().orElseThrow())
        .hasSizeBetween(65_000, 64 * 1024)
        .contains("[cut: truncated from at least ");
  }

  @Test
  void aCancelEndsTheWaitForAReply() {
    Thread waiting = Thread.currentThread();

    assertThat(forwardTo(exchange -> waiting.interrupt()).error().orElseThrow())
        .contains("InterruptedException");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"steps\":{\"a\":1}}", "{\"steps\":{\"a\":"})
  void reportsThatStopShortAreAFailure(String reports) {
    Result result =
        forwardTo(
            exchange -> {
              exchange.getResponseHeaders().add("Content-Type", ForwardHandler.REPORTS_TYPE);
              exchange.sendResponseHeaders(200, 0);
              exchange.getResponseBody().write(reports.getBytes(UTF_8));
              exchange.close();
            });

    assertThat(result.outcome()).isEqualTo(Outcome.FAILED);
  }

  @Test
  void aWebServiceReportsAWaitAndThenGetsItsStepsAndInputs() {
    target =
        exchange -> {
          String request = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
          calls.add(request);
          byte[] reports =
              (request.contains("nap")
                      ? "{\"result\":7}"
                      : "{\"steps\":{\"a\":1}}\n{\"wait\":{\"step\":\"nap\",\"for\":\"1h\"}}")
                  .getBytes(UTF_8);
          exchange.getResponseHeaders().add("Content-Type", ForwardHandler.REPORTS_TYPE);
          exchange.sendResponseHeaders(200, reports.length);
          exchange.getResponseBody().write(reports);
          exchange.close();
        };

    assertThat(
            TestAttempt.of(Task.builder("t").build())
                .dependency("first", 3)
                .runToEnd(handler)
                .json())
        .contains("7");
    assertThat(calls.get(1))
        .contains(
            "\"steps\":{\"a\":1,\"nap\":{\"by\":\"time\"}}",
            "\"id\":\"first\",\"state\":\"succeeded\",\"result\":3");
  }

  @Test
  void aWebhookIsBareAndSignedAndA429HoldsItsTenant() throws Exception {
    byte[] key = "a key of at least 24 bytes".getBytes(UTF_8);
    handler =
        new ForwardHandler(
            origin,
            Map.of(),
            CAP,
            new ForwardHandler.Webhook(
                true, true, new WebhookSigner("whsec_" + Base64.getEncoder().encodeToString(key))));
    Result first =
        forwardTo(
            exchange -> {
              Stream.of("webhook-id", "webhook-timestamp", "webhook-signature")
                  .map(exchange.getRequestHeaders()::getFirst)
                  .forEach(calls::add);
              calls.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
              exchange.getResponseHeaders().add("Retry-After", "600");
              exchange.sendResponseHeaders(429, -1);
              exchange.close();
            });
    Result second = forwardTo(target);

    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    String signed =
        Base64.getEncoder()
            .encodeToString(
                mac.doFinal((calls.get(0) + "." + calls.get(1) + ".[1.50]").getBytes(UTF_8)));
    assertThat(calls).hasSize(4).endsWith("v1," + signed, "[1.50]");
    assertThat(first.retryAfter()).contains(Duration.ofMinutes(10));
    assertThat(List.of(first, second))
        .allSatisfy(
            result -> {
              assertThat(result.outcome()).isEqualTo(Outcome.RELEASED);
              assertThat(result.hold()).contains("tenant");
            });
  }
}
