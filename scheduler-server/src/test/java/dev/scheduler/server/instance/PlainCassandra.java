package dev.scheduler.server.instance;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import dev.scheduler.server.local.SharedServers;
import dev.scheduler.server.rig.TestService;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** Reaches the shared Cassandra behind the service's back. */
public final class PlainCassandra {
  private PlainCassandra() {}

  public static CqlSession connect() {
    return connect(SharedServers.get().cassandraPort());
  }

  public static CqlSession connect(int port) {
    return builder(port, "datacenter1").build();
  }

  public static CqlSessionBuilder builder(int port, String datacenter) {
    return CqlSession.builder()
        .addContactPoint(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
        .withLocalDatacenter(datacenter)
        .withConfigLoader(
            DriverConfigLoader.programmaticBuilder()
                .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, TestService.PATIENCE)
                .withBoolean(DefaultDriverOption.METADATA_SCHEMA_ENABLED, false)
                .withInt(DefaultDriverOption.NETTY_IO_SHUTDOWN_QUIET_PERIOD, 0)
                .withInt(DefaultDriverOption.NETTY_ADMIN_SHUTDOWN_QUIET_PERIOD, 0)
                .build());
  }
}
