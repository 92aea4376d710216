package dev.scheduler.server.cli;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.client.transport.Request;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The schedules' routes, for commands. A null tenant is the default one, or in a list all. */
record ScheduleApi(Service service) {
  JsonObject put(@Nullable String tenant, String id, byte[] body, boolean dryRun) {
    return service.call(
        new Request(
            "PUT", target(tenant, id, "") + "&dryRun=" + dryRun, body, Duration.ofSeconds(15)));
  }

  JsonObject call(String method, @Nullable String tenant, String id, String suffix) {
    return service.call(Request.of(method, target(tenant, id, suffix)));
  }

  /** With its time named, a run by hand is made once, however often the call is repeated. */
  JsonObject run(@Nullable String tenant, String id, String at) {
    return service.call(
        Request.of("POST", target(tenant, id, "/run") + "&at=" + Request.segment(at)));
  }

  JsonObject backfill(@Nullable String tenant, String id, byte[] body) {
    return service.send("POST", target(tenant, id, "/backfill"), body);
  }

  void pages(@Nullable String tenant, Consumer<List<JsonObject>> each) {
    String cursor = "";
    do {
      JsonObject page =
          service.call(
              Request.of(
                  "GET",
                  "/v1/schedules"
                      + Request.query(
                          Map.of(
                              "tenant",
                              requireNonNullElse(tenant, ""),
                              "limit",
                              "1000",
                              "cursor",
                              cursor))));
      each.accept(page.objects("schedules"));
      cursor = page.text("cursor");
    } while (!cursor.isEmpty());
  }

  private static String target(@Nullable String tenant, String id, String suffix) {
    return "/v1/schedules/"
        + Request.segment(id)
        + suffix
        + Request.query(Map.of("tenant", requireNonNullElse(tenant, "")));
  }
}
