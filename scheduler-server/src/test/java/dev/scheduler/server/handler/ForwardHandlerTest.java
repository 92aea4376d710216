package dev.scheduler.server.handler;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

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
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ForwardHandlerTest {
  private HttpServer server;
  private ForwardHandler handler;
  private volatile HttpHandler target;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", exchange -> target.handle(exchange));
    server.start();
    URI url = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/hook");
    handler = new ForwardHandler(url, Map.of("X-Key", "k"));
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
    assertThat(answering(503, "Wed, 01 Jan 2020 00:00:00 GMT").retryAfter())
        .contains(Duration.ZERO);
    assertThat(answering(503, "Fri, 01 Jan 2100 00:00:00 GMT").retryAfter().orElseThrow())
        .isGreaterThan(Duration.ofDays(365));
    assertThat(answering(503, "soon").retryAfter()).isEmpty();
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

    assertThat(result.json().orElseThrow()).hasSizeBetween(64 * 1024, 128 * 1024);
  }

  @Test
  void aCancelEndsTheWaitForAReply() {
    Thread waiting = Thread.currentThread();

    assertThat(forwardTo(exchange -> waiting.interrupt()).error().orElseThrow())
        .contains("InterruptedException");
  }
}
