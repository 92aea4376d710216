package dev.scheduler.server.http;

import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.pool.PoolSettings;
import dev.scheduler.core.record.Durations;
import dev.scheduler.core.wire.Question;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Reads and changes one pool. */
record PoolRoutes(Directory directory) {
  private static final List<String> FIELDS = List.of("paused", "lease");

  List<Route> routes() {
    return List.of(
        Route.of(
            "GET",
            "/v1/pools/{pool}",
            exchange -> patch(exchange.pool(), PoolSettings.Patch.NOTHING)),
        Route.of(
            "PATCH",
            "/v1/pools/{pool}",
            exchange ->
                patch(exchange.pool(), JsonBody.read(exchange.body(), PoolRoutes::readPatch))));
  }

  private CompletableFuture<Reply> patch(String pool, PoolSettings.Patch patch) {
    return directory
        .askPatiently(new Question.Patch(pool, patch))
        .thenApply(
            view ->
                Reply.json(
                    200,
                    json -> {
                      json.writeStringField("name", pool);
                      json.writeBooleanField("paused", view.settings().paused());
                      json.writeStringField("lease", Durations.format(view.settings().leaseMs()));
                      json.writeNumberField("ready", view.ready());
                      json.writeNumberField("running", view.running());
                      json.writeNumberField("slots", view.slots());
                      json.writeNumberField("desiredSlots", view.desiredSlots());
                    }));
  }

  /** As in any merge patch, null puts a field back to its default. */
  private static PoolSettings.Patch readPatch(JsonBody in) throws IOException {
    Boolean paused = null;
    Long leaseMs = null;
    in.beginObject();
    for (String field = in.nextField(FIELDS); field != null; field = in.nextField(FIELDS)) {
      if (field.equals("paused")) {
        paused = in.isNull() ? PoolSettings.DEFAULT.paused() : in.flag();
      } else {
        leaseMs = in.isNull() ? PoolSettings.DEFAULT.leaseMs() : in.durationMs();
      }
    }
    if (leaseMs != null
        && (leaseMs < PoolSettings.MIN_LEASE_MS || leaseMs > PoolSettings.MAX_LEASE_MS)) {
      throw Problem.badRequest(
          "lease must be from %s to %s"
              .formatted(
                  Durations.format(PoolSettings.MIN_LEASE_MS),
                  Durations.format(PoolSettings.MAX_LEASE_MS)));
    }
    return new PoolSettings.Patch(paused, leaseMs);
  }
}
