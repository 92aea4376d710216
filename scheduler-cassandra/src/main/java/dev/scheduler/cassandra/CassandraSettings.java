package dev.scheduler.cassandra;

import com.typesafe.config.Config;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;

/**
 * How to reach Cassandra.
 *
 * @param driver settings of the DataStax driver, which override ours
 */
public record CassandraSettings(List<InetSocketAddress> contactPoints, String name, Config driver) {
  /** Called after the service, as far as Cassandra's rules for names allow. */
  public String keyspace() {
    return name.replace('-', '_').toLowerCase(Locale.ROOT);
  }
}
