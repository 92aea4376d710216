package dev.scheduler.cassandra;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.port.SetupException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Makes the keyspace and the tables that this release needs. It gives a format version only to a
 * new keyspace. That of an existing one is raised later, through {@link StoredFormat}.
 *
 * <p>Instances may do so at the same time with no lock. Every statement can be repeated, and each
 * table gets an id derived from its name, so two nodes that create it at once create the same
 * table.
 */
final class Migrations {
  private static final Duration DDL_TIMEOUT = Duration.ofSeconds(60);
  private static final int MOST_COPIES = 3;

  /**
   * For tables where a deleted row that came back would be believed. Their tombstones are kept for
   * 10 days, so that repairs can spread them.
   */
  private static final String TRUTH = "gc_grace_seconds = 864000";

  /**
   * For tables where nothing reads a dropped row again. Their tombstones need only outlast
   * Cassandra's hints.
   */
  private static final String SPENT = "gc_grace_seconds = 10800";

  /**
   * For indexes, where an entry that comes back is harmless. With no grace, their many tombstones
   * do not count towards the limit at which Cassandra aborts a read. The price is that hinted
   * handoff skips these tables, so docs/operating.md says when to repair them.
   */
  private static final String HINTS = "gc_grace_seconds = 0";

  private final CqlSession session;
  private final String keyspace;

  Migrations(CqlSession session, String keyspace) {
    this.session = session;
    this.keyspace = keyspace;
  }

  /** The tables of format version 1. They are released, so these statements never change. */
  private List<String> firstTables() {
    return List.of(
        table("owners", "part int PRIMARY KEY, epoch bigint, owner text", TRUTH),
        table("seals", "part int, epoch bigint, length bigint, PRIMARY KEY (part, epoch)", TRUTH),
        shelves("log", SPENT),
        shelves("snapshots", SPENT),
        shelves("tasks", TRUTH),
        shelves("large_tasks", TRUTH),
        shelves("due", HINTS),
        shelves("lines", HINTS),
        shelves("line_heads", TRUTH),
        shelves("finished", SPENT),
        shelves("schedules", HINTS),
        shelves("rejections", SPENT),
        shelves("settings", TRUTH),
        shelves("events", SPENT),
        shelves("failures", SPENT),
        table("leases", "name text PRIMARY KEY, holder text", TRUTH),
        table(
            "members",
            "part int, id text, cluster text, address text, side text, PRIMARY KEY (part, id)",
            HINTS),
        // These three are as Akka Persistence's Cassandra plugin needs them.
        table(
            "registry_events",
            """
                persistence_id text, partition_nr bigint, sequence_nr bigint, timestamp timeuuid,
                timebucket text, writer_uuid text, ser_id int, ser_manifest text, event_manifest text,
                event blob, meta_ser_id int, meta_ser_manifest text, meta blob, tags set<text>,
                PRIMARY KEY ((persistence_id, partition_nr), sequence_nr, timestamp)""",
            SPENT),
        table(
            "registry_metadata",
            "persistence_id text PRIMARY KEY, deleted_to bigint, properties map<text, text>",
            TRUTH),
        table(
            "registry_snapshots",
            """
                persistence_id text, sequence_nr bigint, timestamp bigint, ser_id int, ser_manifest text,
                snapshot_data blob, snapshot blob, meta_ser_id int, meta_ser_manifest text, meta blob,
                PRIMARY KEY (persistence_id, sequence_nr)""",
            SPENT + " AND CLUSTERING ORDER BY (sequence_nr DESC)"));
  }

  /**
   * What later versions add. Every start runs all of these, whatever version is stored, so the list
   * can grow within a version. Each statement must be safe to repeat, and harmless to an older
   * release that is still running.
   */
  private List<String> additions() {
    return List.of(shelves("fingerprints", SPENT));
  }

  /**
   * Migrates, and returns the keyspace's shape, which is the wanted one only if the keyspace is
   * new.
   */
  Shape run(CassandraSettings settings, Shape wanted, Consumer<Shape> early) {
    String name = settings.name();
    if (!exists(settings.keyspace())) {
      ddl(
          "CREATE KEYSPACE IF NOT EXISTS %s WITH replication = %s"
              .formatted(keyspace, replication(settings.replication())));
    }
    ddl(
        table(
            "service",
            "id int PRIMARY KEY, schema_version int, name text, partitions int, buckets int",
            TRUTH));
    session.execute(
        "INSERT INTO %s.service (id, schema_version, name, partitions, buckets) VALUES (0, 0, ?, ?, ?) IF NOT EXISTS"
            .formatted(keyspace),
        name,
        wanted.partitions(),
        wanted.buckets());
    var service =
        requireNonNull(
            session
                .execute(
                    SimpleStatement.newInstance(
                            "SELECT * FROM %s.service WHERE id = 0".formatted(keyspace))
                        .setConsistencyLevel(ConsistencyLevel.SERIAL))
                .one());
    if (!name.equals(service.getString("name"))) {
      throw new SetupException(
          "keyspace %s belongs to the service %s; pick another name"
              .formatted(keyspace, service.getString("name")));
    }
    int stored = service.getInt("schema_version");
    StoredFormat.requireReadable(keyspace, stored);
    Shape shape = new Shape(service.getInt("partitions"), service.getInt("buckets"));
    early.accept(shape);
    if (stored == 0) {
      firstTables().forEach(this::ddl);
    }
    additions().forEach(this::ddl);
    if (stored == 0) {
      session.execute(
          "UPDATE %s.service SET schema_version = ? WHERE id = 0 IF schema_version = 0"
              .formatted(keyspace),
          settings.formatLimit());
    }
    return shape;
  }

  /**
   * Looking first lets an operator make the keyspace and withhold the right to, and lets an
   * instance start after a data centre in its {@code keyspace-replication} has been removed.
   */
  private boolean exists(String name) {
    return session
            .execute(
                "SELECT keyspace_name FROM system_schema.keyspaces WHERE keyspace_name = ?", name)
            .one()
        != null;
  }

  /** The keyspace's replication. NetworkTopologyStrategy also puts copies in different racks. */
  private String replication(Map<String, Integer> wanted) {
    Map<String, Integer> nodes = new TreeMap<>();
    session
        .getMetadata()
        .getNodes()
        .values()
        .forEach(node -> nodes.merge(String.valueOf(node.getDatacenter()), 1, Integer::sum));
    wanted.forEach(
        (datacenter, copies) -> {
          if (!nodes.containsKey(datacenter)) {
            throw new SetupException(
                "keyspace-replication names the data centre %s, but Cassandra has only %s"
                    .formatted(Names.quote(datacenter), String.join(", ", nodes.keySet())));
          }
        });
    nodes.replaceAll((datacenter, count) -> Math.min(MOST_COPIES, count));
    return (wanted.isEmpty() ? nodes : wanted)
        .entrySet().stream()
            .map(copies -> TypeCodecs.TEXT.format(copies.getKey()) + ": " + copies.getValue())
            .collect(Collectors.joining(", ", "{'class': 'NetworkTopologyStrategy', ", "}"));
  }

  private String shelves(String name, String options) {
    return table(
        name,
        "part int, shelf bigint, key blob, value blob, PRIMARY KEY ((part, shelf), key)",
        options + " AND compression = {'class': 'LZ4Compressor', 'chunk_length_in_kb': 4}");
  }

  private String table(String name, String columns, String options) {
    UUID id = UUID.nameUUIDFromBytes((keyspace + "." + name).getBytes(UTF_8));
    return "CREATE TABLE IF NOT EXISTS %s.%s (%s) WITH ID = %s AND read_repair = 'BLOCKING' AND %s"
        .formatted(keyspace, name, columns, id, options);
  }

  private void ddl(String statement) {
    session.execute(SimpleStatement.newInstance(statement).setTimeout(DDL_TIMEOUT));
  }
}
