package dev.scheduler.client.transport;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Calls one instance until it fails, and then the next. Safe for many threads.
 *
 * <p>It stands on {@link HttpURLConnection}, which keeps connections alive and does its work on the
 * caller's thread. {@code java.net.http} is slow to load, which a command would feel, and passes
 * each call between threads, which a busy worker would.
 */
public final class Transport {
  private static final int CONNECT_TIMEOUT_MILLIS = 2_000;
  private static final int SOCKET_BUFFER_BYTES = 32 * 1024;
  private static final Executor SENDERS =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work, "scheduler-large-request");
            thread.setDaemon(true);
            return thread;
          });

  private final List<WebAddress> urls;
  private final @Nullable String bearerAuthorization;
  private final @Nullable SSLSocketFactory tlsSockets;
  private final AtomicInteger current = new AtomicInteger();
  private volatile boolean everConnected;

  /**
   * Checks the settings, and connects to nothing yet.
   *
   * @throws IllegalArgumentException if a URL or the token is malformed
   */
  public Transport(List<String> urls, @Nullable String token) {
    this(urls, token, null);
  }

  /** The same, trusting over HTTPS whom this context trusts. */
  public Transport(List<String> urls, @Nullable String token, @Nullable SSLContext tls) {
    // Connections are kept alive only for one and the same factory.
    this.tlsSockets = tls == null ? null : tls.getSocketFactory();
    if (urls.isEmpty()) {
      throw new IllegalArgumentException("give at least one URL");
    }
    this.urls = urls.stream().map(Transport::baseUrl).toList();
    if (token != null && token.strip().chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException("the token holds a control character");
    }
    this.bearerAuthorization = token == null || token.isBlank() ? null : "Bearer " + token.strip();
    if (bearerAuthorization != null
        && this.urls.stream().anyMatch(url -> url.basicAuthorization() != null)) {
      LoggerFactory.getLogger(Transport.class)
          .warn("The URL's user and password are not sent, since the token takes their header");
    }
  }

  /** Makes the call once. If it may be tried again, the next call goes to the next instance. */
  public Reply call(Request request) throws NoAnswerException {
    int index = current.get();
    boolean served = false;
    try {
      Reply reply = exchange(urls.get(index), request);
      served = !reply.tryAgain();
      return reply;
    } finally {
      if (!served) {
        current.compareAndSet(index, (index + 1) % urls.size());
      }
    }
  }

  /**
   * Repeats the call until it gets a lasting answer. Each instance is tried at least once.
   *
   * @param patience after this long no further try begins, and the last one's end stands
   * @param awaitFirstContact false to give up early if no instance has ever taken a connection,
   *     which more often means a wrong URL than a restart
   */
  public Reply callPatiently(Request request, Duration patience, boolean awaitFirstContact)
      throws NoAnswerException, InterruptedException {
    long began = System.nanoTime();
    for (int tries = 1; ; tries++) {
      boolean triedAll = tries >= urls.size();
      try {
        Reply reply = call(request);
        if (!reply.tryAgain() || (triedAll && spent(began, patience))) {
          return reply;
        }
      } catch (NoAnswerException e) {
        if (triedAll && (spent(began, patience) || !(awaitFirstContact || everConnected))) {
          throw e;
        }
      }
      pauseAfter(tries);
    }
  }

  /** Whether any instance has ever taken a connection. */
  public boolean everConnected() {
    return everConnected;
  }

  /** Pauses after so many failures in a row: not at all while an instance is untried. */
  public void pauseAfter(int failures) throws InterruptedException {
    if (failures >= urls.size()) {
      long millis = 50L << Math.min(failures - urls.size(), 4);
      Thread.sleep(millis + ThreadLocalRandom.current().nextLong(millis / 4));
    }
  }

  private static boolean spent(long beganNanos, Duration patience) {
    return Duration.ofNanos(System.nanoTime() - beganNanos).compareTo(patience) >= 0;
  }

  private Reply exchange(WebAddress url, Request request) throws NoAnswerException {
    HttpURLConnection connection;
    try {
      connection = connect(url, request);
    } catch (IOException e) {
      throw new NoAnswerException(url, false, e);
    }
    everConnected = true;
    byte[] body = request.body();
    try {
      return body != null && body.length > SOCKET_BUFFER_BYTES
          ? sendAside(connection, body, request)
          : send(connection, body);
    } catch (IOException | RuntimeException e) {
      throw new NoAnswerException(url, true, e);
    }
  }

  /**
   * A socket has no timeout for writes, and a frozen instance stops reading. Aborting is not sure
   * to end the write, since the connection may open anew, so another thread does the writing.
   */
  private static Reply sendAside(HttpURLConnection connection, byte[] body, Request request)
      throws IOException {
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    SENDERS.execute(
        () -> {
          try {
            reply.complete(send(connection, body));
          } catch (IOException | RuntimeException e) {
            reply.completeExceptionally(e);
          }
        });
    try {
      return reply.orTimeout(request.timeout().toMillis(), TimeUnit.MILLISECONDS).join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof IOException failure) {
        if (request.divisible() && !(failure instanceof SocketTimeoutException)) {
          // Some proxies answer 413 and hang up at once, so that their answer cannot be read. If
          // the cause was another, sending the parts does no harm.
          return new Reply(HttpURLConnection.HTTP_ENTITY_TOO_LARGE, new byte[0], null);
        }
        throw failure;
      }
      SENDERS.execute(connection::disconnect);
      throw e.getCause() instanceof TimeoutException
          ? new IOException("timed out", e)
          : new IOException(e.getCause());
    }
  }

  private static Reply send(HttpURLConnection connection, byte @Nullable [] body)
      throws IOException {
    if (body != null) {
      try (OutputStream out = connection.getOutputStream()) {
        out.write(body);
      }
    }
    return read(connection);
  }

  private HttpURLConnection connect(WebAddress url, Request request) throws IOException {
    var connection =
        (HttpURLConnection) URI.create(url.uri() + request.target()).toURL().openConnection();
    if (tlsSockets != null && connection instanceof HttpsURLConnection https) {
      https.setSSLSocketFactory(tlsSockets);
    }
    connection.setRequestMethod(request.method());
    connection.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
    connection.setReadTimeout((int) request.timeout().toMillis());
    connection.setInstanceFollowRedirects(false);
    connection.setRequestProperty("Accept", "application/json, application/problem+json");
    String authorization =
        bearerAuthorization != null ? bearerAuthorization : url.basicAuthorization();
    if (authorization != null) {
      connection.setRequestProperty("Authorization", authorization);
    }
    if (request.attempt() != null) {
      connection.setRequestProperty("Scheduler-Attempt", request.attempt());
    }
    if (request.body() != null) {
      connection.setRequestProperty("Content-Type", "application/json");
      connection.setDoOutput(true);
    }
    connection.connect();
    return connection;
  }

  private static Reply read(HttpURLConnection connection) throws IOException {
    int status = connection.getResponseCode();
    String location = status / 100 == 3 ? connection.getHeaderField("Location") : null;
    try (InputStream in =
        status >= 400 ? connection.getErrorStream() : connection.getInputStream()) {
      if (in == null) {
        return new Reply(status, new byte[0], location);
      }
      int length = connection.getContentLength();
      if (length < 0) {
        return new Reply(status, in.readAllBytes(), location);
      }
      byte[] body = new byte[length];
      if (in.readNBytes(body, 0, length) < length) {
        throw new IOException("the reply was cut short");
      }
      return new Reply(status, body, location);
    }
  }

  private static WebAddress baseUrl(String given) {
    WebAddress url = WebAddress.parse(given.strip().replaceFirst("(?<=[^:/])/+$", ""));
    if (url.uri().getRawQuery() != null || url.uri().getRawFragment() != null) {
      throw WebAddress.malformed("it has a query or a fragment");
    }
    return url;
  }
}
