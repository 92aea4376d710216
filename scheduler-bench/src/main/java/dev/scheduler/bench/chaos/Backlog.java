package dev.scheduler.bench.chaos;

import static dev.scheduler.bench.chaos.history.Plan.DEFAULT;

import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.Plan;
import dev.scheduler.bench.chaos.history.Sent;
import dev.scheduler.bench.process.Time;
import java.util.ArrayList;
import java.util.List;

/**
 * Tasks that are due and never run: in a pool with no workers, of a paused tenant, of a paused
 * type, and behind a stuck task on its ordering key. By G8 they hold up nobody else.
 */
final class Backlog {
  private static final int OF_EACH_KIND = 300;
  private static final String KEY = "stuck";

  private final Sender sender;
  private final History history;
  private int tasks;

  Backlog(Sender sender, Api api, History history) {
    this.sender = sender;
    this.history = history;
    api.require(
        // The route takes POST for PATCH, which the JDK cannot send.
        "POST",
        "/v1/pools/default",
        "{\"tenants\":{\"paused\":{\"paused\":true}},\"types\":{\"paused\":{\"paused\":true}}}");
    send(List.of(plan(DEFAULT, KEY, DEFAULT, "stuck")));
  }

  void grow() {
    List<Plan> plans = new ArrayList<>();
    for (int number = 0; number < OF_EACH_KIND; number++) {
      plans.add(plan(DEFAULT, "", "unstaffed", "quick"));
      plans.add(plan("paused", "", DEFAULT, "quick"));
      plans.add(plan(DEFAULT, "", DEFAULT, "paused"));
      plans.add(plan(DEFAULT, KEY, DEFAULT, "quick"));
    }
    send(plans);
  }

  private Plan plan(String tenant, String key, String pool, String type) {
    return new Plan(
        "parked-" + tasks++, tenant, key, pool, type, Time.nowMicros() / 1_000 * 1_000, true);
  }

  private void send(List<Plan> plans) {
    plans.forEach(history::plan);
    sender.send(plans, Sent.Purpose.ORIGINAL, Sent.Route.HOME);
    sender.flush();
  }
}
