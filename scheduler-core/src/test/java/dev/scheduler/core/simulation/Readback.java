package dev.scheduler.core.simulation;

import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.tables.Rejection;
import dev.scheduler.core.partition.tables.RejectionTable;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.Filter;
import dev.scheduler.core.query.ListCursor;
import dev.scheduler.core.query.Listing;
import dev.scheduler.core.query.Lookup;
import dev.scheduler.core.query.Status;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks, while nothing changes, that what users can read agrees with the model. */
final class Readback {
  private final World world;
  private final Timeline timeline;
  private final Cluster cluster;
  private final List<Task> tasks;

  Readback(World world, Cluster cluster) {
    this.world = world;
    this.cluster = cluster;
    timeline = world.timeline();
    tasks = world.model().tasks().stream().sorted(listOrder()).toList();
  }

  void check() {
    list(
        new Filter(
            EnumSet.allOf(Status.class),
            null,
            null,
            null,
            null,
            Filter.EARLIEST_MS,
            Filter.LATEST_MS,
            timeline.nowMs(),
            null),
        150);
    for (int i = 0; i < 4; i++) {
      list(anyFilter(), timeline.oneOf(List.of(3, 7, 40)));
    }
    for (int i = 0; i < 15; i++) {
      lookUp(timeline.oneOf(tasks).key());
    }
    lookUp(new TaskKey("acme", "a", "never-sent"));
    rejections();
  }

  private Filter anyFilter() {
    Set<Status> statuses = EnumSet.allOf(Status.class);
    statuses.removeIf(status -> timeline.chance(0.4));
    long nowMs = timeline.nowMs();
    return new Filter(
        statuses,
        maybe(timeline.oneOf(Workload.TENANTS)),
        maybe(timeline.oneOf(Workload.POOLS)),
        maybe(timeline.oneOf(Workload.TYPES)),
        maybe(timeline.oneOf(Workload.ORDERING_KEYS)),
        timeline.chance(0.7) ? Filter.EARLIEST_MS : listedAtMs(timeline.oneOf(tasks)),
        timeline.chance(0.7) ? Filter.LATEST_MS : listedAtMs(timeline.oneOf(tasks)),
        nowMs,
        null);
  }

  private void list(Filter filter, int limit) {
    List<Task> listed = new ArrayList<>();
    for (ListCursor at = ListCursor.START; at != null; ) {
      Listing listing = new Listing(cluster.partitions(), filter, Map.of());
      Listing.Page page = timeline.await(listing.page(ListCursor.read(at.bytes()), limit));
      timeline.check(
          page.tasks().size() <= limit && !at.equals(page.next()), "a page is wrong: %s", page);
      listed.addAll(page.tasks());
      at = page.next();
    }
    List<Task> actual = listed.stream().map(task -> task.placed(Task.Placement.DUE)).toList();
    List<Task> expected = tasks.stream().filter(filter::matches).map(Task::summary).toList();
    int differs = Arrays.mismatch(actual.toArray(), expected.toArray());
    if (differs >= 0) {
      timeline.check(
          false,
          "a list has %s in place of %s, with %s",
          actual.stream().skip(differs).findFirst(),
          expected.stream().skip(differs).findFirst(),
          filter);
    }
  }

  private void lookUp(TaskKey key) {
    String tenant = maybe(key.tenant());
    String orderingKey = maybe(key.orderingKey());
    List<Task> matches =
        tasks.stream()
            .filter(task -> task.key().id().equals(key.id()))
            .filter(task -> tenant == null || task.key().tenant().equals(tenant))
            .filter(task -> orderingKey == null || task.key().orderingKey().equals(orderingKey))
            .toList();
    List<Task> real = matches.stream().filter(task -> !task.unmatchedCancel()).toList();
    List<Task> meant = real.size() == 1 ? real : matches;
    Answer expected =
        switch (meant.size()) {
          case 0 -> new Answer.Missing();
          case 1 -> new Answer.Found(meant.get(0), true);
          default -> new Answer.Ambiguous(matches.stream().map(Task::key).sorted().toList());
        };
    Answer answer =
        timeline.await(
            Lookup.act(cluster.partitions(), key.id(), tenant, orderingKey, Action.READ, Map.of()));
    if (answer instanceof Answer.Found found) {
      answer = new Answer.Found(Model.plain(found.task()), found.applied());
    }
    timeline.check(answer.equals(expected), "%s is %s, not %s", key, answer, expected);
  }

  private void rejections() {
    List<Rejection> stored =
        new RejectionTable(world.store()).list(null, 10_000, timeline.nowMs()).join();
    new Reports(world, stored).check();
  }

  private Comparator<Task> listOrder() {
    return Comparator.comparing((Task task) -> !task.open())
        .thenComparingLong(task -> task.open() ? task.spec().runAtMs() : -task.serial())
        .thenComparingInt(task -> world.grownHome(task.key()))
        .thenComparingLong(Task::serial);
  }

  private static long listedAtMs(Task task) {
    return task.open() ? task.spec().runAtMs() : task.endedAtMs();
  }

  private @Nullable String maybe(String value) {
    return timeline.chance(0.3) ? value : null;
  }
}
