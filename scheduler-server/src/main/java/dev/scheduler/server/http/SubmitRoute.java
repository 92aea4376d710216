package dev.scheduler.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.actor.routing.UnavailableException;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.model.record.InvalidRecordException;
import dev.scheduler.core.model.record.Limits;
import dev.scheduler.core.model.record.RecordReader;
import dev.scheduler.core.model.record.TaskRecord;
import dev.scheduler.core.model.record.TraceParents;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.port.topic.RefusedException;
import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.core.port.topic.TopicRecord;
import dev.scheduler.core.task.QueueKey;
import dev.scheduler.server.access.Need;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * {@code POST /v1/tasks}: validates every record, then publishes each to its home as it was
 * written.
 */
record SubmitRoute(
    int partitions,
    FormatGate format,
    PoolGate gate,
    Function<List<Outgoing>, CompletableFuture<Void>> publisher) {
  private static final long PATIENCE_SECONDS = 14;

  List<Route> routes() {
    return List.of(Route.of(Need.SUBMIT, "POST", "/v1/tasks", this::submit));
  }

  private CompletableFuture<Reply> submit(Exchange exchange) {
    String traceparent = TraceParents.validOrNull(exchange.header("traceparent"));
    List<String> ids = new ArrayList<>();
    List<Outgoing> records = new ArrayList<>();
    Set<QueueKey> queues = new LinkedHashSet<>();
    read(
        exchange.body(),
        entry -> {
          TaskRecord record = entry.record();
          exchange.caller().requireTenant(record.tenant());
          if (record.usesFlows() && !format.allows(2)) {
            throw new UnavailableException(FormatGate.NO_FLOWS);
          }
          if (record.describesTask()) {
            queues.add(
                new QueueKey(
                    exchange.caller().requirePool(record.pool()),
                    record.tenant(),
                    record.type(),
                    0));
          }
          String id = record.id() != null ? record.id() : UUID.randomUUID().toString();
          String routingKey = new TaskKey(record.tenant(), record.orderingKey(), id).routingKey();
          TopicRecord published =
              new TopicRecord(
                  -1, -1, entry.json(), record.id() == null ? id : null, traceparent, null);
          ids.add(id);
          records.add(
              new Outgoing.ToHome(Routing.home(routingKey, partitions), routingKey, published));
        });
    // The gate may answer on an actor's thread. Publishing may block, so it moves off that thread.
    CompletableFuture<Void> admitted = gate.admitTasks(queues);
    return admitted.thenComposeAsync(
        room -> publish(records, ids), admitted.isDone() ? Runnable::run : exchange.threads());
  }

  private CompletableFuture<Reply> publish(List<Outgoing> records, List<String> ids) {
    // The time starts before publishing does, since that may block.
    CompletableFuture<Void> acknowledged =
        new CompletableFuture<Void>().orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS);
    Futures.relay(publisher.apply(records), acknowledged);
    return acknowledged.handle(
        (done, error) -> error == null ? accepted(ids) : failed(Futures.cause(error)));
  }

  /** Keeps no record, since one with dependencies takes many times its bytes once it is parsed. */
  private static void read(byte[] body, Consumer<RecordReader.Entry> each) {
    int count = 0;
    try (RecordReader reader = new RecordReader(new ByteArrayInputStream(body))) {
      for (RecordReader.Entry entry = reader.next(); entry != null; entry = reader.next()) {
        if (count++ == Limits.REQUEST_RECORDS) {
          throw new Problem(413, "the request has more than 10,000 records; send it in parts");
        }
        each.accept(entry);
      }
    } catch (InvalidRecordException e) {
      throw new Problem(e.tooLarge() ? 413 : 400, e.getMessage());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (count == 0 && new String(body, UTF_8).indexOf('[') < 0) {
      throw Problem.badRequest("the body is empty; send a record such as {\"type\":\"greet\"}");
    }
  }

  private static Reply accepted(List<String> ids) {
    return Reply.json(202, Map.of("ids", ids));
  }

  private static Reply failed(Throwable cause) {
    if (cause instanceof RefusedException refused) {
      return Reply.problem(
          413,
          "record %d is larger than the topic's max.message.bytes allows (%s); others may be published, so send them again with the same ids"
              .formatted(refused.index() + 1, refused.getMessage()));
    }
    return Reply.problem(
        503,
        "Kafka did not acknowledge the records (%s); some may be published, so send them again with the same ids"
            .formatted(requireNonNullElse(cause.getMessage(), "no answer in time")));
  }
}
