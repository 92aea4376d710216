package dev.scheduler.server.http;

import dev.scheduler.server.access.Guard;
import dev.scheduler.server.access.Renewable;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * How an instance serves HTTP.
 *
 * @param port 0 for a free one
 * @param tls null for plain HTTP
 */
public record HttpSettings(
    int port, @Nullable Renewable<SSLContext> tls, Renewable<Guard> guard, Capacity capacity) {
  /**
   * What an instance takes on at once.
   *
   * @param polls and as many reports
   * @param calls of each other kind
   * @param bodyBytes of the calls of each kind
   * @param clientTimeout how long a client may be silent, or take over a body
   */
  public record Capacity(
      int connections, int polls, int calls, long bodyBytes, Duration clientTimeout) {}
}
