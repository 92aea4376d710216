package dev.scheduler.cassandra;

import com.typesafe.config.Config;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * How to reach Cassandra.
 *
 * @param datacenter the one whose nodes are asked first, or empty for that of the contact points
 * @param replication a new keyspace's copies in each data centre, or empty for up to three in each
 * @param driver settings of the DataStax driver, which override ours
 * @param formatLimit the highest format version that this instance raises the keyspace to
 */
public record CassandraSettings(
    List<InetSocketAddress> contactPoints,
    String name,
    String datacenter,
    Map<String, Integer> replication,
    Config driver,
    int formatLimit) {
  /** The keyspace is named after the service, as far as Cassandra's rules for names allow. */
  public String keyspace() {
    return name.replace('-', '_').toLowerCase(Locale.ROOT);
  }
}
