package dev.scheduler.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.model.record.InvalidRecordException;
import dev.scheduler.core.model.record.Limits;
import dev.scheduler.core.model.record.RecordReader;
import dev.scheduler.core.model.record.TraceParents;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.server.access.Need;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * {@code POST /v1/tasks}: validates every record, then publishes each to its home as it was
 * written.
 */
record SubmitRoute(
    Directory directory,
    PoolGate pools,
    TenantGate tenants,
    Function<List<Outgoing>, CompletableFuture<Void>> publisher) {

  List<Route> routes() {
    return List.of(Route.of(Need.SUBMIT, "POST", "/v1/tasks", this::submit));
  }

  private CompletableFuture<Reply> submit(Exchange exchange) {
    String traceparent = TraceParents.validOrNull(exchange.header("traceparent"));
    RecordBatch batch = new RecordBatch(this, exchange);
    read(exchange.body(), entry -> batch.add(entry.record(), entry.json(), null, traceparent));
    return batch.publish(/* paced= */ true).thenApply(ids -> Reply.json(202, Map.of("ids", ids)));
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
}
