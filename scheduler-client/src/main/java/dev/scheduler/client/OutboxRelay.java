package dev.scheduler.client;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.client.OutboxTable.Claim;
import dev.scheduler.client.OutboxTable.Row;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends an outbox's rows to the service, and deletes them once Kafka has them. A crash in between
 * has them sent again, which their ids make harmless.
 */
final class OutboxRelay {
  private static final Logger log = LoggerFactory.getLogger(Outbox.class);
  private static final Duration LAST_TRY = Duration.ofSeconds(5);

  /** How long a tenant at its quota is left alone, while the others go on. */
  private static final long QUOTA_PAUSE_NANOS = 1_000_000_000;

  /** How soon it looks again at rows that another relay had. */
  private static final long BUSY_PAUSE_MILLIS = 50;

  private static final long FAILURE_PAUSE_MILLIS = 500;

  private final OutboxTable table;
  private final SchedulerClient client;
  private final long intervalMillis;
  private final Outage outage = new Outage("Relaying the outbox");
  private final Outage quotas = new Outage("Relaying a tenant's tasks from the outbox");
  private final Map<String, Long> atQuotaSinceNanos = new HashMap<>();
  private final Thread thread;
  private volatile @Nullable String trouble;
  private volatile Set<String> atQuota = Set.of();

  /** Counts the commits that it was told of, and how many of those a finished pass began after. */
  private long told;

  private long relayed;
  private volatile boolean closed;

  OutboxRelay(OutboxTable table, SchedulerClient client, Duration interval) {
    this.table = table;
    this.client = client;
    this.intervalMillis = Math.max(1, interval.toMillis());
    this.thread = Threads.daemon("scheduler-outbox", this::run);
  }

  synchronized void wake() {
    told++;
    notifyAll();
  }

  synchronized boolean awaitRelayed(Duration atMost) throws InterruptedException {
    long wanted = told;
    long endNanos = System.nanoTime() + atMost.toNanos();
    for (long left = atMost.toNanos();
        relayed < wanted && left > 0;
        left = endNanos - System.nanoTime()) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return relayed >= wanted;
  }

  Optional<String> trouble() {
    return Optional.ofNullable(trouble);
  }

  Set<String> tenantsAtQuota() {
    return atQuota;
  }

  void close() {
    try {
      wake();
      if (!awaitRelayed(LAST_TRY)) {
        log.warn("The outbox may still hold tasks; the next relay will send them");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    closed = true;
    thread.interrupt();
  }

  private void run() {
    try {
      while (!closed) {
        long before = told();
        try {
          boolean whole = pass();
          trouble = null;
          outage.ended();
          rest(before, whole);
        } catch (SQLException | RuntimeException | OutOfMemoryError e) {
          if (!closed) {
            trouble = requireNonNullElse(e.getMessage(), e.toString());
            outage.failed(trouble);
            Thread.sleep(FAILURE_PAUSE_MILLIS);
          }
        }
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized long told() {
    return told;
  }

  private synchronized void rest(long before, boolean whole) throws InterruptedException {
    if (whole) {
      relayed = before;
      notifyAll();
    }
    long millis =
        !whole
            ? BUSY_PAUSE_MILLIS
            : atQuotaSinceNanos.isEmpty()
                ? intervalMillis
                : Math.min(intervalMillis, QUOTA_PAUSE_NANOS / 1_000_000);
    long endNanos = System.nanoTime() + millis * 1_000_000;
    for (long left = millis * 1_000_000;
        told == before && left > 0;
        left = endNanos - System.nanoTime()) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
  }

  /** Sends what there is. Returns false if some of it is with another relay. */
  private boolean pass() throws SQLException {
    Set<String> busy = new HashSet<>();
    while (true) {
      atQuotaSinceNanos.values().removeIf(since -> System.nanoTime() - since >= QUOTA_PAUSE_NANOS);
      Set<String> known = Set.copyOf(atQuotaSinceNanos.keySet());
      try (Connection connection = table.begin()) {
        Claim claim;
        try {
          claim = table.claim(connection, busy, known);
          send(connection, claim.rows(), known);
        } finally {
          // What was sent before a failure stays sent.
          connection.commit();
        }
        busy.addAll(claim.busy());
        atQuota = Set.copyOf(atQuotaSinceNanos.keySet());
        // A tenant that has just met its quota may have signals further on.
        if (!claim.more() && known.containsAll(atQuota)) {
          return busy.isEmpty();
        }
      }
    }
  }

  /** One refused task refuses its whole request, so the rows are halved until it stands alone. */
  private void send(Connection connection, List<Row> given, Set<String> knownAtQuota)
      throws SQLException {
    List<Row> rows =
        given.stream()
            .filter(
                row ->
                    knownAtQuota.contains(row.tenant())
                        || !atQuotaSinceNanos.containsKey(row.tenant()))
            .toList();
    if (rows.isEmpty()) {
      return;
    }
    int status;
    String cause;
    try {
      client.submit(rows.stream().map(row -> Task.fromJson(row.record())).toList());
      table.delete(connection, rows);
      return;
    } catch (IllegalArgumentException invalid) {
      status = 400;
      cause = String.valueOf(invalid.getMessage());
    } catch (SchedulerException e) {
      if (!Set.of(400, 403, 413, 429).contains(e.status())) {
        throw e;
      }
      status = e.status();
      cause = String.valueOf(e.getMessage());
    }
    Row first = rows.get(0);
    if (rows.size() > 1) {
      send(connection, rows.subList(0, rows.size() / 2), knownAtQuota);
      send(connection, rows.subList(rows.size() / 2, rows.size()), knownAtQuota);
    } else if (status == 429 && knownAtQuota.contains(first.tenant())) {
      // No quota refuses a signal or a cancel, so this is a limit on all calls.
      throw new SchedulerException(status, cause, null);
    } else if (status == 429) {
      atQuotaSinceNanos.put(first.tenant(), System.nanoTime());
      quotas.failed(cause);
    } else {
      log.error("Row {} of the outbox is refused, and stays there: {}", first.seq(), cause);
      table.refuse(connection, first, cause);
    }
  }
}
