package dev.scheduler.server.cluster;

import dev.scheduler.server.access.Renewable;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Where an instance listens for the others.
 *
 * @param advertisedHost what they connect to
 * @param port 0 for a free one
 * @param tls null for plain TCP
 */
public record Endpoint(
    String host, String advertisedHost, int port, @Nullable Renewable<SSLContext> tls) {
  Endpoint onPort(int chosen) {
    return new Endpoint(host, advertisedHost, chosen, tls);
  }
}
