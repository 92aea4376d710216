package dev.scheduler.spring;

import dev.scheduler.client.JsonCodec;
import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.TestScheduler;
import dev.scheduler.client.Worker;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Begins clients and workers with the application's settings.
 *
 * @param standIn what takes the service's place in a test
 */
record Connector(
    SchedulerProperties properties,
    JsonCodec codec,
    @Nullable SSLContext tls,
    @Nullable TestScheduler standIn) {
  SchedulerClient.Builder client() {
    return standIn != null
        ? standIn.clientBuilder()
        : SchedulerClient.builder(properties.url())
            .token(properties.token())
            .tls(tls)
            .codec(codec)
            .retryFor(properties.retryFor());
  }

  /** For those that try again by themselves. */
  SchedulerClient impatientClient() {
    return client().retryFor(Duration.ZERO).build();
  }

  Worker.Builder worker() {
    String token = properties.worker().token();
    return Worker.builder(properties.url())
        .token(token == null ? properties.token() : token)
        .tls(tls)
        .codec(codec)
        .drainTimeout(properties.worker().drainTimeout())
        .stopWhenCutOff(properties.worker().stopWhenCutOff())
        // The context closes it, before the beans that its handlers use.
        .drainOnShutdown(false);
  }
}
