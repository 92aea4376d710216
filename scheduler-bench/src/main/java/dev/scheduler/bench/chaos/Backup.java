package dev.scheduler.bench.chaos;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.Sent;
import dev.scheduler.bench.chaos.history.TaskHistory;
import dev.scheduler.bench.process.Time;
import dev.scheduler.client.transport.Request;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Copies the keyspace in a hold, table by table and across a kill, and at the end runs the copy as
 * a service. That has a new and empty topic, so all that it knows comes from the copy.
 */
final class Backup {
  private static final String HOLD = "/v1/backup/hold";
  private static final Set<String> LEFT_OUT = Set.of("log", "seals", "members");
  private static final int WRITES_AT_ONCE = 64;
  private static final int DOWN_SECONDS = 6;
  private static final int STALL_SECONDS = 90;
  private static final int SHOWN = 5;

  private final Deployment deployment;
  private final Api api;
  private final History history;
  private List<String> acknowledged = List.of();

  Backup(Deployment deployment, Api api, History history) {
    this.deployment = deployment;
    this.api = api;
    this.history = history;
  }

  void take(Storm storm, Random random) {
    long before = Time.nowMicros();
    acknowledged =
        history.tasks().stream()
            .filter(
                task ->
                    task.acknowledged() < before && history.binding(task, Sent.Purpose.ORIGINAL))
            .filter(
                task ->
                    task.records().stream().noneMatch(sent -> sent.route() == Sent.Route.SCHEDULE))
            .map(TaskHistory::id)
            .toList();
    try (CqlSession cassandra = connect()) {
      for (Row part : cassandra.execute("DESCRIBE KEYSPACE " + Deployment.NAME)) {
        cassandra.execute(
            requireNonNull(part.getString("create_statement"))
                .replaceFirst("\\b" + Deployment.NAME + "\\b", Deployment.RESTORED));
      }
      List<String> tables =
          new ArrayList<>(
              cassandra
                  .execute(
                      "SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?",
                      Deployment.NAME)
                  .map(row -> requireNonNull(row.getString(0)))
                  .all());
      tables.removeAll(LEFT_OUT);
      Collections.shuffle(tables, random);
      String id =
          api.require("POST", HOLD, "{\"for\":\"10m\",\"name\":\"chaos\"}").path("id").asText();
      for (String table : tables) {
        copy(cassandra, table);
        if (tables.indexOf(table) == tables.size() / 2) {
          storm.kill(random.nextInt(Deployment.INSTANCES), DOWN_SECONDS);
        }
        Time.pause(0.5);
      }
      api.require("DELETE", HOLD + Request.query(Map.of("id", id)), "");
      // The copy runs under another name, which gives it its own topic.
      cassandra.execute(
          "UPDATE " + Deployment.RESTORED + ".service SET name = ? WHERE id = 0",
          Deployment.RESTORED);
    }
  }

  /** Ends the service that was tested, and gives what is wrong with the restored one. */
  List<String> restore(FlowLoad flows, PrintWriter out) {
    deployment.switchToRestored();
    List<String> faults = new ArrayList<>(flows.checkRestored(out));
    Set<String> stored = ids("");
    acknowledged.stream()
        .filter(id -> !stored.contains(id))
        .forEach(
            id ->
                faults.add("G1: " + id + " was acknowledged before the backup, and is not in it"));
    Set<String> open = new HashSet<>(acknowledged);
    open.removeIf(id -> history.task(id).orElseThrow().plan().parked());
    for (long movedAt = System.nanoTime();
        !open.isEmpty() && Time.secondsSince(movedAt) < STALL_SECONDS;
        Time.pause(1)) {
      movedAt =
          open.retainAll(ids("&state=scheduled,ready,running,retrying"))
              ? System.nanoTime()
              : movedAt;
    }
    open.forEach(id -> faults.add("G1: " + id + " does not end after the restore"));
    out.printf(
        Locale.ROOT,
        "Restored: %,d tasks, of which %,d were acknowledged before the hold: %d faults%n",
        stored.size(),
        acknowledged.size(),
        faults.size());
    return faults.stream().limit(SHOWN).toList();
  }

  private Set<String> ids(String filter) {
    return api.tasks("tenant=*" + filter).stream()
        .map(task -> task.path("id").asText())
        .collect(Collectors.toSet());
  }

  /** The service's own rows keep their write times, since a partition's stamps go on from those. */
  private static void copy(CqlSession cassandra, String table) {
    String from = Deployment.NAME + "." + table;
    String to = Deployment.RESTORED + "." + table;
    if (!cassandra
        .execute("SELECT * FROM " + from + " LIMIT 1")
        .getColumnDefinitions()
        .contains("shelf")) {
      for (Row row : cassandra.execute("SELECT JSON * FROM " + from)) {
        cassandra.execute("INSERT INTO " + to + " JSON ? DEFAULT UNSET", row.getString(0));
      }
      return;
    }
    PreparedStatement insert =
        cassandra.prepare(
            "INSERT INTO "
                + to
                + " (part, shelf, key, value) VALUES (?, ?, ?, ?) USING TIMESTAMP ?");
    Deque<CompletableFuture<?>> writes = new ArrayDeque<>();
    for (Row row :
        cassandra.execute("SELECT part, shelf, key, value, writetime(value) FROM " + from)) {
      writes.add(
          cassandra
              .executeAsync(insert.bind(IntStream.range(0, 5).mapToObj(row::getObject).toArray()))
              .toCompletableFuture());
      if (writes.size() == WRITES_AT_ONCE) {
        writes.remove().join();
      }
    }
    writes.forEach(CompletableFuture::join);
  }

  private CqlSession connect() {
    return CqlSession.builder()
        .addContactPoint(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), deployment.cassandraPort()))
        .withLocalDatacenter("datacenter1")
        .withConfigLoader(
            DriverConfigLoader.programmaticBuilder()
                .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, Duration.ofSeconds(30))
                .withBoolean(DefaultDriverOption.METADATA_SCHEMA_ENABLED, false)
                .withBoolean(DefaultDriverOption.REQUEST_LOG_WARNINGS, false)
                .build())
        .build();
  }
}
