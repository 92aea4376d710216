package dev.scheduler.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.actor.routing.UnavailableException;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.growth.Growth;
import dev.scheduler.core.model.record.TaskRecord;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.port.topic.RefusedException;
import dev.scheduler.core.port.topic.TopicRecord;
import dev.scheduler.core.query.Partitions;
import dev.scheduler.core.task.QueueKey;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The records of one request, from their checks to their publishing. */
final class RecordBatch {
  private static final long PATIENCE_SECONDS = 14;

  private final SubmitRoute route;
  private final Exchange exchange;
  private final Partitions partitions;
  private final List<String> ids = new ArrayList<>();
  private final List<Outgoing> records = new ArrayList<>();
  private final Set<QueueKey> queues = new LinkedHashSet<>();
  private final List<TaskKey> underQuota = new ArrayList<>();

  RecordBatch(SubmitRoute route, Exchange exchange) {
    this.route = route;
    this.exchange = exchange;
    partitions = route.directory().partitions();
  }

  /**
   * Checks a record, and keeps it as it was written.
   *
   * @param madeId for a record that has no id, or null to make a new one
   */
  void add(TaskRecord record, Bytes json, @Nullable String madeId, @Nullable String traceparent) {
    Directory directory = route.directory();
    exchange.caller().requireTenant(record.tenant());
    if (record.usesFlows() && !directory.format().allows(2)) {
      throw new UnavailableException(FormatGate.NO_FLOWS);
    }
    if (record.describesTask()) {
      queues.add(
          new QueueKey(
              exchange.caller().requirePool(record.pool()), record.tenant(), record.type(), 0));
    }
    String id =
        record.id() != null ? record.id() : madeId != null ? madeId : UUID.randomUUID().toString();
    TaskKey key = new TaskKey(record.tenant(), record.orderingKey(), id);
    if (route.tenants().check(record)) {
      underQuota.add(key);
    }
    ids.add(id);
    records.add(
        new Outgoing.ToHome(
            partitions.homeOf(key),
            key.routingKey(),
            new TopicRecord(
                -1,
                -1,
                json,
                record.id() == null ? id : null,
                traceparent,
                null,
                exchange.caller().name())));
  }

  /**
   * Gives the ids once Kafka has all the records, or fails with a {@link Problem}.
   *
   * @param paced whether they count against a submitRate
   */
  CompletableFuture<List<String>> publish(boolean paced) {
    CompletableFuture<?> admitted =
        route
            .tenants()
            .admit(underQuota, paced)
            .thenCompose(within -> route.pools().admitTasks(queues));
    // The gates may answer on an actor's thread. Publishing may block, so it moves off that thread.
    return admitted.thenComposeAsync(
        room -> send(), admitted.isDone() ? Runnable::run : exchange.threads());
  }

  private CompletableFuture<List<String>> send() {
    // The time starts before publishing does, since that may block.
    CompletableFuture<Void> acknowledged =
        new CompletableFuture<Void>().orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS);
    Futures.relay(
        route.publisher().apply(records).thenCompose(published -> arrived()), acknowledged);
    return acknowledged.handle(
        (done, error) -> {
          if (error != null) {
            throw failure(Futures.cause(error));
          }
          return ids;
        });
  }

  /**
   * While keys change homes, the caller's next record may go another way than these. It must not
   * pass them (G5), so these are acknowledged only once they are at their homes.
   */
  private CompletableFuture<Void> arrived() {
    Growth growth = route.directory().growth().current();
    return growth.switching() || growth.count() != partitions.count()
        ? CaughtUp.patiently(route.directory())
            .thenRun(() -> {})
            .exceptionally(
                error -> {
                  throw new Problem(
                      503,
                      "the records are published, but their partitions are being split and have not confirmed their order; send them again with the same ids");
                })
        : Futures.done();
  }

  private static Problem failure(Throwable cause) {
    if (cause instanceof Problem known) {
      return known;
    }
    if (cause instanceof RefusedException refused) {
      return new Problem(
          413,
          "record %d is larger than the topic's max.message.bytes allows (%s); others may be published, so send them again with the same ids"
              .formatted(refused.index() + 1, refused.getMessage()));
    }
    return new Problem(
        503,
        "Kafka did not acknowledge the records (%s); some may be published, so send them again with the same ids"
            .formatted(requireNonNullElse(cause.getMessage(), "no answer in time")));
  }
}
