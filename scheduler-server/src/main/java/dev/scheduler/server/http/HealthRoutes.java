package dev.scheduler.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.server.access.Need;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The probes and the metrics.
 *
 * @param notReady gives the reason why the instance should get no traffic, if there is one
 */
public record HealthRoutes(Supplier<Optional<String>> notReady, Supplier<String> metrics) {
  public List<Route> routes() {
    return List.of(
        Route.of(Need.NOTHING, "GET", "/health/live", exchange -> completedFuture(status("live"))),
        Route.of(
            Need.NOTHING,
            "GET",
            "/health/ready",
            exchange ->
                completedFuture(
                    notReady
                        .get()
                        .map(why -> Reply.problem(503, why))
                        .orElseGet(() -> status("ready")))),
        Route.of(
            Need.OBSERVE,
            "GET",
            "/metrics",
            exchange ->
                completedFuture(
                    new Reply(
                        200,
                        "text/plain; version=0.0.4; charset=utf-8",
                        Bytes.utf8(metrics.get())))));
  }

  private static Reply status(String status) {
    return Reply.json(200, Map.of("status", status));
  }
}
