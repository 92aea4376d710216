package dev.scheduler.server.http;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.partition.tables.Rejection;
import dev.scheduler.core.partition.tables.RejectionTable;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.BulkAction;
import dev.scheduler.core.query.Filter;
import dev.scheduler.core.query.ListCursor;
import dev.scheduler.core.query.Listing;
import dev.scheduler.server.access.Caller;
import dev.scheduler.server.access.Need;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routes that go through many tasks or rejections, a page at a time. */
record ListRoutes(Directory directory, RejectionTable rejections, Clock clock) {

  private static final int BULK_TASKS = 10_000;

  /**
   * A list is most wanted when intake is in trouble, so it waits only so long and then says that it
   * trails.
   */
  private static final Duration LIST_CATCH_UP = Duration.ofSeconds(2);

  /** A rejection's reason may quote the record, and so a part of its payload. */
  private static final Pattern QUOTED = Pattern.compile("(?s)(?<!\\w)['\"].*['\"]");

  private record Bulk(
      Action action, Map<String, String> filter, boolean dryRun, @Nullable String cursor) {}

  List<Route> routes() {
    return List.of(
        new Route(
            Need.READ,
            "GET",
            "/v1/tasks",
            Stream.concat(Filters.FIELDS.stream(), Stream.of("limit", "cursor", "stale")).toList(),
            this::list),
        new Route(Need.WRITE, "POST", "/v1/bulk", List.of("stale"), this::bulk),
        new Route(
            Need.OBSERVE, "GET", "/v1/rejections", List.of("limit", "cursor"), this::rejections));
  }

  private CompletableFuture<Reply> list(Exchange exchange) {
    Filters.read(exchange.query(), exchange.caller(), clock.millis());
    ListCursor from =
        Paging.cursor(exchange.query().get("cursor"), ListCursor::read).orElse(ListCursor.START);
    int limit = Paging.limit(exchange);
    return TaskRoutes.caughtUp(directory, exchange)
        .orTimeout(LIST_CATCH_UP.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(error -> Map.of())
        .thenCompose(
            ends -> {
              // Read again, so that a task published as due now is ready by the filter's clock.
              Filter filter = Filters.read(exchange.query(), exchange.caller(), clock.millis());
              return new Listing(directory, filter, ends)
                  .page(from, limit)
                  .thenApply(
                      page ->
                          Reply.json(
                              200,
                              json -> {
                                Reply.writeObjects(
                                    json,
                                    "tasks",
                                    page.tasks(),
                                    task -> TaskJson.writeSummary(json, task, filter.nowMs()));
                                Paging.writeCursor(
                                    json, page.next() == null ? null : page.next().bytes());
                                json.writeBooleanField("stale", ends.isEmpty());
                              }));
            });
  }

  private CompletableFuture<Reply> bulk(Exchange exchange) {
    Bulk bulk = JsonBody.read(exchange.body(), ListRoutes::readBulk);
    if (bulk.action() == Action.RETRY) {
      bulk.filter().compute("pool", (field, pool) -> exchange.caller().narrowPool(pool));
    }
    Filter filter = Filters.read(bulk.filter(), exchange.caller(), clock.millis());
    ListCursor from = Paging.cursor(bulk.cursor(), ListCursor::read).orElse(ListCursor.START);
    return TaskRoutes.caughtUp(directory, exchange)
        .thenCompose(
            ends ->
                new BulkAction(directory, filter, bulk.action(), ends)
                    .run(from, BULK_TASKS, bulk.dryRun(), directory.format()))
        .thenApply(
            page ->
                Reply.json(
                    200,
                    json -> {
                      json.writeNumberField("count", page.count());
                      Paging.writeCursor(json, page.next() == null ? null : page.next().bytes());
                    }));
  }

  private CompletableFuture<Reply> rejections(Exchange exchange) {
    int limit = Paging.limit(exchange);
    return Paging.cursor(
            exchange.query().get("cursor"), after -> rejections.list(after, limit, clock.millis()))
        .orElseGet(() -> rejections.list(null, limit, clock.millis()))
        .exceptionally(
            error -> {
              throw new Problem(503, "Cassandra did not answer; try again");
            })
        .thenApply(
            found ->
                Reply.json(
                    200,
                    json -> {
                      Reply.writeObjects(
                          json,
                          "rejections",
                          found,
                          rejection -> write(json, rejection, exchange.caller()));
                      Paging.writeCursor(
                          json,
                          found.size() < limit ? null : RejectionTable.key(found.get(limit - 1)));
                    }));
  }

  private static void write(JsonGenerator json, Rejection rejection, Caller caller)
      throws IOException {
    json.writeStringField("at", Times.format(rejection.atMs()));
    json.writeNumberField("partition", rejection.partition());
    json.writeNumberField("offset", rejection.offset());
    String reason = rejection.reason();
    if (caller.seesPayloads()) {
      json.writeStringField("reason", reason);
      json.writeStringField("value", rejection.value());
    } else {
      json.writeStringField(
          "reason",
          reason.startsWith("unknown field") ? reason : QUOTED.matcher(reason).replaceFirst("..."));
      json.writeBooleanField("redacted", true);
    }
  }

  private static Bulk readBulk(JsonBody in) throws IOException {
    List<String> fields = List.of("action", "filter", "dryRun", "cursor");
    Action action = null;
    Map<String, String> filter = null;
    boolean dryRun = false;
    String cursor = null;
    in.beginObject();
    for (String field = in.nextPresent(fields); field != null; field = in.nextPresent(fields)) {
      switch (field) {
        case "action" ->
            action =
                Spelling.of("action", in.text(), List.of("retry", "cancel")).equals("retry")
                    ? Action.RETRY
                    : Action.CANCEL;
        case "filter" -> filter = readFilter(in);
        case "dryRun" -> dryRun = in.flag();
        default -> cursor = in.text();
      }
    }
    if (action == null || filter == null) {
      throw Problem.badRequest(
          action == null
              ? "action is required: retry or cancel"
              : "filter is required; {} means every task");
    }
    return new Bulk(action, filter, dryRun, cursor);
  }

  private static Map<String, String> readFilter(JsonBody in) throws IOException {
    Map<String, String> filter = new HashMap<>();
    in.beginObject();
    for (String field = in.nextPresent(Filters.FIELDS);
        field != null;
        field = in.nextPresent(Filters.FIELDS)) {
      String value =
          field.equals("state") && in.isList()
              ? String.join(",", in.list(JsonBody::text))
              : in.text();
      // An unset shell variable must not widen a bulk action to every task.
      if (value.isEmpty() || filter.put(field, value) != null) {
        throw Problem.badRequest(
            "the filter's "
                + field
                + (value.isEmpty() ? " is empty; leave it out to match all" : " is given twice"));
      }
    }
    return filter;
  }
}
