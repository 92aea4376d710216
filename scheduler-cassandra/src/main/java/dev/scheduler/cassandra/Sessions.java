package dev.scheduler.cassandra;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.api.core.context.DriverContext;
import com.datastax.oss.driver.api.core.session.ProgrammaticArguments;
import com.datastax.oss.driver.internal.core.config.typesafe.DefaultDriverConfigLoader;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;

/** Opens the driver's session. */
final class Sessions {
  private static final Config DEFAULTS =
      ConfigFactory.parseResources(Sessions.class, "driver.conf");

  private Sessions() {}

  static CqlSession open(CassandraSettings settings) {
    return open(settings, InetAddress::getAllByName);
  }

  static CqlSession open(CassandraSettings settings, ContactPoints.Resolver resolver) {
    try {
      return connect(settings, new ContactPoints(settings.contactPoints(), resolver));
    } catch (RuntimeException e) {
      throw SetupFaults.classify(e);
    }
  }

  private static CqlSession connect(CassandraSettings settings, ContactPoints contactPoints) {
    Config config =
        settings
            .driver()
            .withFallback(
                ConfigFactory.parseMap(
                    settings.datacenter().isEmpty()
                        ? Map.of()
                        : Map.of(
                            "basic.load-balancing-policy.local-datacenter", settings.datacenter())))
            .withFallback(DEFAULTS)
            .withFallback(
                ConfigFactory.parseMap(
                    Map.of(
                        "advanced.metadata.schema.refreshed-keyspaces",
                        List.of(settings.keyspace()))))
            .withFallback(ConfigFactory.defaultReference().getConfig("datastax-java-driver"))
            .resolve();
    CqlSessionBuilder builder =
        new CqlSessionBuilder() {
          @Override
          protected DriverContext buildContext(
              DriverConfigLoader loader, ProgrammaticArguments arguments) {
            return new ReconnectingContext(loader, arguments, contactPoints);
          }
        };
    return builder
        .withConfigLoader(new DefaultDriverConfigLoader(() -> config, false))
        .addContactPoints(contactPoints.first())
        .build();
  }
}
