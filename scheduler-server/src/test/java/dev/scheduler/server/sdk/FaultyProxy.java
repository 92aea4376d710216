package dev.scheduler.server.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import javax.net.ssl.SSLContext;

/** An HTTP proxy before one instance, which does to each call what a test says. */
final class FaultyProxy implements AutoCloseable {
  enum Fault {
    NONE,
    /** Hangs up before the service has seen the call. */
    DROP_REQUEST,
    /** Hangs up after the service has answered. */
    DROP_REPLY,
    DELAY_REQUEST,
    DELAY_REPLY,
    /** Answers 503, with a page that is not JSON. */
    REFUSE,
    TOO_LARGE,
    /** Never answers. */
    FREEZE
  }

  record Call(String path, String body) {
    boolean isPoll() {
      return path.endsWith("/poll");
    }

    boolean isResults() {
      return path.equals("/v1/results");
    }
  }

  private static final long DELAY_MILLIS = 300;
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final Queue<Call> calls = new ConcurrentLinkedQueue<>();
  volatile Function<Call, Fault> rule = call -> Fault.NONE;

  private final String service;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  /** With {@code tls} it speaks HTTPS. */
  FaultyProxy(String service, SSLContext tls) throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    this.service = service;
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    server = tls == null ? HttpServer.create(address, 0) : HttpsServer.create(address, 0);
    if (server instanceof HttpsServer https) {
      https.setHttpsConfigurator(new HttpsConfigurator(tls));
    }
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  String url() {
    return (server instanceof HttpsServer ? "https" : "http")
        + "://127.0.0.1:"
        + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      Call call = new Call(exchange.getRequestURI().getRawPath(), new String(body, UTF_8));
      calls.add(call);
      Fault fault = rule.apply(call);
      switch (fault) {
        case DROP_REQUEST -> {}
        case FREEZE -> new CountDownLatch(1).await();
        case REFUSE -> answer(exchange, 503, "<html>away</html>".getBytes(UTF_8));
        case TOO_LARGE -> answer(exchange, 413, "<html>too large</html>".getBytes(UTF_8));
        default -> {
          Thread.sleep(fault == Fault.DELAY_REQUEST ? DELAY_MILLIS : 0);
          HttpResponse<byte[]> reply = forward(exchange, body);
          Thread.sleep(fault == Fault.DELAY_REPLY ? DELAY_MILLIS : 0);
          if (fault != Fault.DROP_REPLY) {
            answer(exchange, reply.statusCode(), reply.body());
          }
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private HttpResponse<byte[]> forward(HttpExchange exchange, byte[] body)
      throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(service + exchange.getRequestURI()))
            .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body));
    for (String name :
        List.of("Authorization", "Content-Type", "Scheduler-Attempt", "traceparent")) {
      exchange
          .getRequestHeaders()
          .getOrDefault(name, List.of())
          .forEach(value -> request.header(name, value));
    }
    return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
  }

  private static void answer(HttpExchange exchange, int status, byte[] body) throws IOException {
    exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
    exchange.getResponseBody().write(body);
  }
}
