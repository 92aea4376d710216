package dev.scheduler.server.http;

import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.pool.WorkerLoad;
import dev.scheduler.core.pool.roster.WorkerEvent;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.wire.Question;
import dev.scheduler.server.access.Need;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists and drains workers. */
record RosterRoutes(Directory directory) {
  private static final List<String> STATES =
      Stream.of(WorkerEvent.Kind.values()).map(WorkerEvent.Kind::label).toList();

  record WorkerPage(List<WorkerJson> workers, @Nullable String cursor) {}

  record WorkerJson(
      String name,
      String pool,
      String state,
      String since,
      @Nullable Integer slots,
      @Nullable Integer running) {
    static WorkerJson of(WorkerEvent row, @Nullable WorkerLoad load) {
      return new WorkerJson(
          row.worker(),
          row.pool(),
          row.kind().label(),
          Times.format(row.atMs()),
          load == null ? null : load.slots(),
          load == null ? null : load.running());
    }
  }

  List<Route> routes() {
    return List.of(
        new Route(
            Need.OBSERVE,
            "GET",
            "/v1/workers",
            List.of("pool", "state", "limit", "cursor"),
            this::list),
        Route.of(Need.ADMINISTER, "POST", "/v1/workers/{name}/drain", this::drain));
  }

  private CompletableFuture<Reply> list(Exchange exchange) {
    String pool = exchange.query().getOrDefault("pool", "");
    String given = exchange.query().getOrDefault("state", "");
    List<String> states =
        Stream.of((given.isEmpty() ? "active,draining" : given).split(",", -1))
            .map(state -> Spelling.of("state", state.strip(), STATES))
            .toList();
    String after = Paging.cursor(exchange.query().get("cursor"), Bytes::text).orElse("");
    int limit = Paging.limit(exchange);
    return directory
        .askPatiently(new Question.Workers())
        .thenCompose(
            all -> {
              List<WorkerEvent> rows =
                  all.stream()
                      .filter(
                          row ->
                              (pool.isEmpty() || pool.equals(row.pool()))
                                  && states.contains(row.kind().label()))
                      .filter(row -> place(row).compareTo(after) > 0)
                      .sorted(Comparator.comparing(RosterRoutes::place))
                      .toList();
              return page(
                  rows.subList(0, Math.min(limit, rows.size())),
                  rows.size() > limit ? Bytes.utf8(place(rows.get(limit - 1))) : null);
            });
  }

  private CompletableFuture<Reply> drain(Exchange exchange) {
    String name = Problem.checking("name", () -> Names.checkName("name", exchange.path("name")));
    return directory
        .askPatiently(new Question.Drain(name))
        .thenCompose(
            rows -> {
              if (rows.isEmpty()) {
                throw new Problem(
                    404,
                    "there is no worker " + Names.quote(name) + "; GET /v1/workers lists them");
              }
              // A pool answers once it has its own copy of the order, which outlasts its move.

              return Futures.each(
                      rows, row -> directory.askPatiently(new Question.Remind(row.pool())))
                  .thenCompose(reminded -> page(rows, null));
            });
  }

  /** A pool that does not answer leaves its workers' loads null. */
  private CompletableFuture<Reply> page(List<WorkerEvent> rows, @Nullable Bytes cursor) {
    List<String> pools =
        rows.stream()
            .filter(row -> row.kind().present())
            .map(WorkerEvent::pool)
            .distinct()
            .toList();
    return Futures.each(
            pools, pool -> directory.ask(new Question.Loads(pool)).exceptionally(error -> Map.of()))
        .thenApply(
            loads ->
                rows.stream()
                    .map(
                        row ->
                            WorkerJson.of(
                                row,
                                row.kind().present()
                                    ? loads.get(pools.indexOf(row.pool())).get(row.worker())
                                    : new WorkerLoad(0, 0)))
                    .toList())
        .thenApply(workers -> Reply.json(200, new WorkerPage(workers, Paging.text(cursor))));
  }

  private static String place(WorkerEvent row) {
    return row.pool() + " " + row.worker();
  }
}
