package dev.scheduler.spring;

import dev.scheduler.client.Outbox;
import dev.scheduler.client.Worker;
import java.sql.SQLException;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the health indicator says, in terms that both Boot 3 and Boot 4 can take. */
record HealthReport(String status, Map<String, Object> details) {
  static HealthReport of(Workers workers, ScheduleSaver schedules, @Nullable Outbox outbox) {
    Map<String, Object> details = new LinkedHashMap<>();
    Map<String, String> pools = new TreeMap<>();
    Set<Worker.State> states = EnumSet.noneOf(Worker.State.class);
    workers
        .byPool()
        .forEach(
            (pool, worker) -> {
              Worker.State state = worker.state();
              states.add(state);
              pools.put(
                  pool,
                  state + worker.failure().map(failure -> ": " + failure.getMessage()).orElse(""));
            });
    details.put("workers", pools);
    schedules.trouble().ifPresent(cause -> details.put("schedules", cause));
    if (outbox != null) {
      outbox.trouble().ifPresent(cause -> details.put("outbox", cause));
      Optional.of(outbox.tenantsAtQuota())
          .filter(tenants -> !tenants.isEmpty())
          .ifPresent(tenants -> details.put("tenantsAtQuota", tenants));
      try {
        details.put("refusedInOutbox", outbox.refused());
      } catch (SQLException e) {
        details.put("outbox", e.toString());
      }
    }
    boolean down =
        details.containsKey("schedules")
            || details.containsKey("outbox")
            || !Collections.disjoint(
                states, Set.of(Worker.State.FAILED, Worker.State.CUT_OFF, Worker.State.ENDED));
    boolean away = workers.waiting() || states.contains(Worker.State.DRAINING);
    return new HealthReport(down ? "DOWN" : away ? "OUT_OF_SERVICE" : "UP", details);
  }
}
