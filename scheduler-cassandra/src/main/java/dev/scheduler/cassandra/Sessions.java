package dev.scheduler.cassandra;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.internal.core.config.typesafe.DefaultDriverConfigLoader;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;

/** Opens the driver's session. */
final class Sessions {
  private static final Config DEFAULTS =
      ConfigFactory.parseResources(Sessions.class, "driver.conf");

  private Sessions() {}

  static CqlSession open(CassandraSettings settings) {
    Config config =
        settings
            .driver()
            .withFallback(DEFAULTS)
            .withFallback(
                ConfigFactory.parseMap(
                    Map.of(
                        "advanced.metadata.schema.refreshed-keyspaces",
                        List.of(settings.keyspace()))))
            .withFallback(ConfigFactory.defaultReference().getConfig("datastax-java-driver"))
            .resolve();
    return CqlSession.builder()
        .withConfigLoader(new DefaultDriverConfigLoader(() -> config, false))
        .addContactPoints(
            settings.contactPoints().stream()
                .map(point -> new InetSocketAddress(point.getHostString(), point.getPort()))
                .toList())
        .build();
  }
}
