package dev.scheduler.server.http;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.server.ConnectionMetaData;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * Closes a connection that takes too long over a request's headers. Jetty's idle timeout would not,
 * since each byte starts that afresh.
 */
final class HeaderDeadline extends Handler.Wrapper implements Connection.Listener {
  private static final long SERVING = Long.MAX_VALUE;
  private static final Duration CHECK_EVERY = Duration.ofSeconds(1);

  private final Map<Connection, Long> closeAtNanos = new ConcurrentHashMap<>();
  private final long limitNanos;

  /** A connection may idle for the timeout, and then have as long again for its headers. */
  HeaderDeadline(Handler next, Duration clientTimeout) {
    super(next);
    limitNanos = 2 * clientTimeout.toNanos();
  }

  @Override
  public void onOpened(Connection connection) {
    // With TLS there is an outer connection too, which sees no requests.
    if (connection instanceof ConnectionMetaData) {
      closeAtNanos.put(connection, System.nanoTime() + limitNanos);
    }
  }

  @Override
  public void onClosed(Connection connection) {
    closeAtNanos.remove(connection);
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) throws Exception {
    Connection connection = request.getConnectionMetaData().getConnection();
    closeAtNanos.replace(connection, SERVING);
    return super.handle(
        request,
        response,
        Callback.from(
            () -> closeAtNanos.replace(connection, System.nanoTime() + limitNanos), callback));
  }

  @Override
  protected void doStart() throws Exception {
    super.doStart();
    closeOverdue();
  }

  private void closeOverdue() {
    getServer().getScheduler().schedule(this::closeOverdue, CHECK_EVERY);
    long nowNanos = System.nanoTime();
    closeAtNanos.forEach(
        (connection, atNanos) -> {
          if (atNanos < nowNanos) {
            connection.getEndPoint().close();
          }
        });
  }
}
