package dev.scheduler.server.instance;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigUtil;
import dev.scheduler.cassandra.CassandraSettings;
import dev.scheduler.core.actor.PoolSetup;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.partition.NameLimits;
import dev.scheduler.kafka.KafkaSettings;
import dev.scheduler.server.cluster.Endpoint;
import dev.scheduler.server.http.HttpSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An instance's settings. docs/configuration.md describes each.
 *
 * @param partitions null to take the keyspace's, or the default for a new one
 */
public record Settings(
    String name,
    HttpSettings http,
    Endpoint endpoint,
    String site,
    KafkaSettings kafka,
    CassandraSettings cassandra,
    @Nullable Integer partitions,
    int buckets,
    long memoryBytes,
    long checkpointEveryMs,
    long sweepEveryMs,
    long keepFinishedMs,
    long keepDeadMs,
    PoolSetup pools,
    NameLimits.Most names,
    OnCallSettings onCall,
    ConfigSource source) {

  static final int DEFAULT_PARTITIONS = 32;

  private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_-]{0,47}");
  private static final long MOST_DEFAULT_MEMORY_BYTES = 1L << 30;

  private static final Duration LONGEST_KEEP = Duration.ofDays(3_650);

  public static Settings load(
      Map<String, ?> flags, Map<String, String> environment, @Nullable Path file) {
    ConfigSource source = new ConfigSource(flags, environment, file);
    return ConfigSource.explaining(() -> read(new ConfigSection(source.first(), ""), source));
  }

  private static Settings read(ConfigSection all, ConfigSource source) {
    Config config = all.config();
    String name = config.getString("name");
    if (!NAME.matcher(name).matches()) {
      throw new StartException(
          "name "
              + Names.quote(name)
              + " must be a letter and then up to 47 letters, digits, '-' or '_'");
    }
    Map<String, String> client = new HashMap<>();
    config
        .getConfig("kafka-client")
        .entrySet()
        .forEach(
            entry ->
                client.put(
                    String.join(".", ConfigUtil.splitPath(entry.getKey())),
                    entry.getValue().unwrapped() instanceof List<?> list
                        ? list.stream().map(String::valueOf).collect(Collectors.joining(","))
                        : String.valueOf(entry.getValue().unwrapped())));
    String brokers =
        Addresses.list(config, "kafka", 9092).stream()
            .map(address -> address.getHostString() + ":" + address.getPort())
            .collect(Collectors.joining(","));
    long memoryBytes =
        config.hasPath("memory")
            ? config.getBytes("memory")
            : Math.min(Runtime.getRuntime().maxMemory() / 4, MOST_DEFAULT_MEMORY_BYTES);
    if (memoryBytes < 1 << 20 || memoryBytes > Runtime.getRuntime().maxMemory() / 2) {
      throw new StartException("memory must be from 1 MiB to half of the heap");
    }
    String site = config.hasPath("site") ? config.getString("site") : "";
    Endpoint endpoint = Addresses.endpoint(all);
    return new Settings(
        name,
        AccessConfig.http(all, endpoint),
        endpoint,
        site,
        new KafkaSettings(
            brokers,
            name,
            site,
            config.hasPath("topic-replication") ? all.number("topic-replication", 1, 99) : 0,
            client),
        new CassandraSettings(
            Addresses.list(config, "cassandra", 9042),
            name,
            config.hasPath("datacenter") ? config.getString("datacenter") : "",
            copies(config.getConfig("keyspace-replication")),
            config.getConfig("cassandra-driver"),
            config.hasPath("hold-format")
                ? all.number("hold-format", 1, FormatGate.NEWEST)
                : FormatGate.NEWEST),
        config.hasPath("partitions") ? all.number("partitions", 1, 4_096) : null,
        all.number("buckets", 1, 4_096),
        memoryBytes,
        all.durationMs("checkpoint-every", Duration.ofMinutes(1)),
        all.durationMs("sweep-every", Duration.ofHours(1)),
        all.durationMs("keep-finished", LONGEST_KEEP),
        all.durationMs("keep-dead", LONGEST_KEEP),
        PoolConfig.read(all),
        new NameLimits.Most(
            all.number("max-pools", 1, 100_000),
            all.number("max-tenants", 1, 10_000_000),
            all.number("max-types", 1, 10_000_000)),
        OnCallSettings.read(config, all.durationMs("diagnosis-patience", Duration.ofHours(1))),
        source);
  }

  private static Map<String, Integer> copies(Config datacenters) {
    Map<String, Integer> copies = new HashMap<>();
    datacenters
        .root()
        .keySet()
        .forEach(
            name ->
                copies.put(
                    name,
                    new ConfigSection(datacenters, "keyspace-replication.")
                        .number(ConfigUtil.joinPath(name), 1, 99)));
    return copies;
  }
}
