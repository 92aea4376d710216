package dev.scheduler.client;

import dev.scheduler.client.transport.Transport;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a {@link Worker.Builder} was told. */
record WorkerSettings(
    Transport transport,
    String name,
    String pool,
    int slots,
    Map<String, Handler> handlers,
    @Nullable Handler otherTypes,
    ResultListener listener,
    @Nullable JsonCodec codec,
    boolean stopWhenCutOff,
    @Nullable Duration drainTimeout) {

  private static final Handler MISSING =
      attempt -> {
        throw new RetryException("the worker has no handler for the type " + attempt.type());
      };

  Handler handlerFor(String type) {
    return handlers.getOrDefault(type, otherTypes == null ? MISSING : otherTypes);
  }
}
