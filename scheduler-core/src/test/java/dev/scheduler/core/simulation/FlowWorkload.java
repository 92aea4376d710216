package dev.scheduler.core.simulation;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.flow.Ending;
import dev.scheduler.core.model.flow.News;
import dev.scheduler.core.model.flow.Tally;
import dev.scheduler.core.model.record.Child;
import dev.scheduler.core.model.record.InvalidRecordException;
import dev.scheduler.core.model.record.RecordParser;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Gathering;
import dev.scheduler.core.model.task.Outcome;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.FlowCall;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Flows amid the faults. A parent stores a step, fans out, sleeps and awaits a signal; some of its
 * children are parents too. Followers depend on parents, and are often published before them.
 */
final class FlowWorkload {
  static final String NAME = "flows";
  private static final int FLOWS = 10;
  private static final int CROWD = 36;
  private static final long LONGEST_FINISH_MS = 600_000;
  private static final String RETRY = "\"retry\":{\"maxAttempts\":3,\"backoff\":\"300ms\"}";

  private final World world;
  private final Timeline timeline;
  private final Cluster cluster;
  private final List<Runnable> records = new ArrayList<>();
  private final List<TaskKey> parents = new ArrayList<>();
  private int revision;

  FlowWorkload(World world, Cluster cluster) {
    this.world = world;
    this.cluster = cluster;
    timeline = world.timeline();
  }

  static boolean owns(TaskKey key) {
    return key.tenant().equals(NAME);
  }

  /** What the handler reports, given what it is told. */
  static Call.Result handle(Assignment work) {
    Map<String, Bytes> steps = work.steps();
    int dice = Math.floorMod(work.token().key().id().hashCode(), 12);
    boolean top = !work.token().key().id().contains(".");
    News.Request wait = null;
    if (work.type().equals("parent") && !steps.containsKey("split")) {
      List<Child> children =
          IntStream.range(0, top && dice == 7 ? Tally.ROLL_PAGE + 2 : dice % 5)
              .mapToObj(index -> child(index, top && index == 1))
              .toList();
      wait =
          new News.Request(
              "split", children, List.of(), dice % 3 == 0 ? Long.valueOf(2_000) : null, null);
    } else if (work.type().equals("parent") && !steps.containsKey("nap")) {
      wait = new News.Request("nap", null, List.of(), 100L * dice, null);
    } else if (work.type().equals("parent") && top && !steps.containsKey("go")) {
      wait =
          new News.Request(
              "go", null, List.of("go"), dice % 2 == 0 ? Long.valueOf(5_000) : null, null);
    }
    return wait == null
        ? new Call.Result(
            work.token(),
            new Outcome(Event.SUCCEEDED, true, resultOf(work.token().key()), null, null))
        : new Call.Result(
            work.token(),
            new Outcome(Event.SUSPENDED, true, null, null, null),
            new News(Map.of(), null, wait, null));
  }

  /** A step whose value differs from attempt to attempt. */
  static Call.Result progress(Token token) {
    Bytes value = Bytes.utf8(String.valueOf(token.secret()));
    return new Call.Result(
        token,
        new Outcome(Event.PROGRESSED, true, null, null, null),
        new News(Map.of("seed", value), value, null, null));
  }

  void start(long forMs) {
    long fromMs = world.format().untilKnownMs();
    IntSupplier anyTime = () -> (int) fromMs + timeline.upTo((int) (forMs - fromMs));
    for (int number = 0; number < FLOWS; number++) {
      TaskKey parent =
          new TaskKey(
              NAME, timeline.chance(0.3) ? "p" : "", "parent-" + timeline.upTo(999) + "-" + number);
      parents.add(parent);
      plan(anyTime, () -> publish(parent, "\"type\":\"parent\",\"notify\":true"));
      plan(anyTime, () -> signal(parent));
      List<TaskKey> after = List.of(parent, timeline.oneOf(parents));
      TaskKey follower = new TaskKey(NAME, "", "follower-" + number);
      plan(anyTime, () -> follow(follower, after));
      for (int left = timeline.upTo(3); left > 0; left--) {
        timeline.after(anyTime.getAsInt(), () -> disturb(parent, follower));
      }
    }
    plan(
        () -> (int) fromMs,
        () ->
            IntStream.range(0, CROWD)
                .forEach(
                    number ->
                        follow(new TaskKey(NAME, "", "crowd-" + number), parents.subList(0, 1))));
  }

  /** G9: once the faults are over, every flow ends, and what it has stored is whole. */
  void finish() {
    if (world.topic().hasLostRecords()) {
      records.forEach(Runnable::run);
    }
    long limitMs = timeline.nowMs() + LONGEST_FINISH_MS;
    for (int calm = 0; calm < 2; ) {
      // A replace or a fresh retry has dropped the signal.
      tasks()
          .filter(task -> task.waiting() != null && !task.waiting().signals().isEmpty())
          .forEach(task -> signal(task.key()));
      timeline.runFor(5_000);
      List<Task> open = tasks().filter(Task::open).toList();
      timeline.check(timeline.nowMs() < limitMs, "G9: these are stranded: %s", open);
      calm = open.isEmpty() ? calm + 1 : 0;
    }
    parents.forEach(
        parent -> timeline.check(world.model().get(parent) != null, "G1: %s is lost", parent));
    world.model().flows.checkAllMade();
    for (Task task : tasks().toList()) {
      task.flowOrNone().gatherings().forEach(gathering -> checkInputs(task, gathering));
    }
    world
        .model()
        .flows
        .announced
        .forEach(
            event ->
                timeline.check(
                    world.topic().outcomes.contains(event),
                    "%s was never published",
                    event.text()));
    timeline.check(
        world.model().flows.announced.containsAll(world.topic().outcomes),
        "rule 1: an end was published that is not durable");
  }

  private void checkInputs(Task task, Gathering gathering) {
    FlowCall.Members all =
        timeline.await(
            cluster
                .partitions()
                .callHome(task.key(), new FlowCall.Roll(task.key(), gathering.step(), 0, 1_000)));
    timeline.check(
        !all.lost() && all.members().size() == gathering.size(), "%s has the inputs %s", task, all);
    for (FlowCall.Member member : all.members()) {
      Ending ending = member.ending();
      boolean right =
          ending == null
              ? !gathering.fulfilled()
              : world.model().flows.endings(member.key()).contains(ending)
                  && (ending.succeeded() || !gathering.fulfilled());
      boolean inOrder =
          gathering.ofChildren()
              ? member.key().id().endsWith("." + member.index())
              : member.key().equals(task.spec().after().get(member.index()));
      timeline.check(right && inOrder, "G9: %s has the input %s", task, member);
    }
  }

  private Stream<Task> tasks() {
    return world.model().tasks().stream().filter(task -> owns(task.key()));
  }

  private void plan(IntSupplier atMs, Runnable record) {
    records.add(record);
    timeline.after(atMs.getAsInt(), record);
  }

  private void disturb(TaskKey parent, TaskKey follower) {
    int dice = timeline.upTo(9);
    if (dice == 0) {
      publish(parent, "\"type\":\"parent\",\"op\":\"replace\",\"revision\":" + ++revision);
      return;
    }
    TaskKey key =
        dice < 7
            ? parent
            : dice < 8
                ? follower
                : timeline.oneOf(Stream.concat(Stream.of(parent), tasks().map(Task::key)).toList());
    act(key, Action.CANCEL);
    timeline.after(
        timeline.upTo(3_000), () -> act(key, timeline.chance(0.7) ? Action.RETRY : Action.RESTART));
  }

  private void act(TaskKey key, Action action) {
    (action == Action.CANCEL ? world.model().cancelAsked : world.model().retryAsked).add(key);
    var unused = cluster.partitions().callHome(key, new Call.Act(key, action));
  }

  private void follow(TaskKey follower, List<TaskKey> after) {
    String names =
        after.stream()
            .map(
                key ->
                    "{\"id\":\"%s\",\"orderingKey\":\"%s\"}".formatted(key.id(), key.orderingKey()))
            .collect(Collectors.joining(","));
    publish(follower, "\"type\":\"follower\",\"notify\":true,\"after\":[" + names + "]");
  }

  private void signal(TaskKey parent) {
    publish(parent, "\"op\":\"signal\",\"signal\":\"go\"");
  }

  private void publish(TaskKey key, String fields) {
    String json =
        "{\"id\":\"%s\",\"tenant\":\"%s\",\"pool\":\"%s\",\"orderingKey\":\"%s\",%s,%s}"
            .formatted(key.id(), NAME, NAME, key.orderingKey(), RETRY, fields);
    world.topic().produceOfFlow(world.home(key.routingKey()), json, key);
  }

  private static Child child(int index, boolean parent) {
    String json =
        "{\"type\":\"%s\",\"orderingKey\":\"%s\",%s}"
            .formatted(parent ? "parent" : "part", index == 2 ? "kid" : "", RETRY);
    try {
      return RecordParser.parseChild(Bytes.utf8(json).array(), NAME);
    } catch (InvalidRecordException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Bytes resultOf(TaskKey key) {
    return Bytes.utf8('"' + key.id() + '"');
  }
}
