package dev.scheduler.client.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.time.Duration;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * One call.
 *
 * @param target the path and query, already encoded
 * @param timeout how long an instance may stay silent before the call counts as unanswered
 * @param divisible whether the caller will send the body in parts if it is refused for its size
 * @param attempt the token of the attempt in whose name the call is made
 */
@SuppressWarnings("ArrayRecordComponent") // Bodies are large, and are never compared.
public record Request(
    String method,
    String target,
    byte @Nullable [] body,
    Duration timeout,
    boolean divisible,
    @Nullable String attempt) {
  /** The service gives up on a call about a task after 5 s, and answers 503. */
  private static final Duration TASK_TIMEOUT = Duration.ofSeconds(10);

  public Request(String method, String target, byte @Nullable [] body, Duration timeout) {
    this(method, target, body, timeout, false);
  }

  public Request(
      String method, String target, byte @Nullable [] body, Duration timeout, boolean divisible) {
    this(method, target, body, timeout, divisible, null);
  }

  /** A GET in the name of a live attempt. */
  public static Request ofAttempt(String target, String token) {
    return new Request("GET", target, null, TASK_TIMEOUT, false, token);
  }

  /** A GET that the service may hold for so long. */
  public static Request held(String target, Duration wait) {
    return new Request("GET", target, null, TASK_TIMEOUT.plus(wait));
  }

  /** A call with no body. */
  public static Request of(String method, String target) {
    return new Request(method, target, null, TASK_TIMEOUT);
  }

  public static Request post(String target, byte[] body, Duration timeout) {
    return new Request("POST", target, body, timeout);
  }

  /** A POST of so many records or results. */
  public static Request batch(String target, byte[] body, int items, Duration timeout) {
    return new Request("POST", target, body, timeout, items > 1);
  }

  /** Encodes text as one segment of a path. */
  public static String segment(String text) {
    // Proxies and servers resolve these two as they would in a file name.
    return text.equals(".") || text.equals("..") ? text.replace(".", "%2E") : encode(text);
  }

  /** Encodes a query with its leading {@code ?}, or gives nothing if there are no parameters. */
  public static String query(Map<String, String> parameters) {
    StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
    parameters.forEach((name, value) -> query.add(name + "=" + encode(value)));
    return query.toString();
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
