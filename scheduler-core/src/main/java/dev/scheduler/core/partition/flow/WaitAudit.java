package dev.scheduler.core.partition.flow;

import dev.scheduler.core.diagnosis.Chain;
import dev.scheduler.core.model.flow.Errand;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.task.Gathering;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Watch;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.query.ChainSearch;
import dev.scheduler.core.query.FlowCall;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks again about the waits for tasks that have lasted a minute (rule 26), and finds those that
 * are stranded. Each pass looks at the waits that have just reached that age, at some older ones in
 * turn, and again at any that the last pass had doubts about.
 */
public final class WaitAudit {
  private static final long AGE_MS = 60_000;
  private static final long EVERY_MS = 9_000;
  private static final int PASSES_PER_TURN = 3;

  /** These bound the work of one pass. */
  private static final int WAITS = 50;

  private static final int MEMBERS = 1_000;
  private static final int LEAST_MEMBERS = 16;
  private static final int SEARCHES = 3;
  private static final int FINDINGS = 5;
  private static final LaneKey LANE = new LaneKey.Gatherers();

  private final FlowContext context;
  private final Post post;
  private Position fresh;
  private Position turn = Position.START;
  private long passes;
  private long nextSteadyMs;
  private boolean busy;

  /** The waits to look at again, each with the member to start from. */
  private Map<TaskKey, Integer> again = Map.of();

  /** The members that the last pass found ended or gone, though their waits had not heard. */
  private Set<Watch> doubted = Set.of();

  /** How far the members of wide waits have been looked at. */
  private final Map<TaskKey, Integer> reached = new LinkedHashMap<>();

  private List<Chain> stranded = List.of();

  WaitAudit(FlowContext context, Post post) {
    this.context = context;
    this.post = post;
    fresh = Position.at(context.nowMs() - 2 * AGE_MS);
  }

  public List<Chain> stranded() {
    return stranded;
  }

  void run() {
    if (busy || context.clock().steadyMs() < nextSteadyMs) {
      return;
    }
    Lane lane = context.memory().lane(LANE);
    Position old = Position.at(context.nowMs() - AGE_MS + 1);
    if (lane == null || !lane.floor().before(old)) {
      new Pass().finish();
      return;
    }
    busy = true;
    fresh = fresh.min(old);
    Pass pass = new Pass();
    CompletableFuture<?> listed = list(lane, fresh, old, pass).thenAccept(next -> fresh = next);
    if (passes++ % PASSES_PER_TURN == 0) {
      listed =
          listed
              .thenCompose(done -> list(lane, turn, old, pass))
              .thenAccept(next -> turn = next.before(old) ? next : Position.START);
    }
    Futures.listen(listed.thenCompose(done -> pass.run()), done -> rest(), error -> rest());
  }

  private void rest() {
    busy = false;
    nextSteadyMs = context.clock().steadyMs() + EVERY_MS;
  }

  /** Adds the first waits of a stretch to a pass, and gives where the next ones start. */
  private CompletableFuture<Position> list(Lane lane, Position from, Position to, Pass pass) {
    NavigableMap<Position, TaskKey> found = new TreeMap<>();
    lane.cached(from, WAITS + 1).forEach((position, task) -> found.put(position, task.key()));
    Position gap = lane.gap().max(from);
    CompletableFuture<Void> read =
        gap.before(to)
            ? context
                .state()
                .lanes()
                .scan(LANE, gap, WAITS + 1)
                .thenAccept(
                    page -> page.hints().forEach(hint -> found.put(hint.position(), hint.key())))
            : Futures.done();
    return read.thenApply(
        done -> {
          Position next = found.keySet().stream().skip(WAITS).findFirst().orElse(to).min(to);
          found
              .headMap(next)
              .values()
              .forEach(key -> pass.waits.putIfAbsent(key, reached.getOrDefault(key, 0)));
          return next;
        });
  }

  /** One look at some waits. A wait whose partitions do not answer is looked at in a later one. */
  private final class Pass {
    final Map<TaskKey, Integer> waits = new LinkedHashMap<>(again);
    private final Map<TaskKey, Integer> nextAgain = new LinkedHashMap<>();
    private final Set<Watch> nextDoubted = new HashSet<>();
    private final List<Chain> found = new ArrayList<>();

    /** The waits for tasks that may be waiting in turn. */
    private final Set<TaskKey> nested = new LinkedHashSet<>();

    CompletableFuture<Void> run() {
      int limit = Math.max(LEAST_MEMBERS, MEMBERS / Math.max(1, waits.size()));
      return Futures.each(
              waits.entrySet(),
              wait -> ask(wait.getKey(), wait.getValue(), limit).exceptionally(error -> null))
          .thenCompose(done -> Futures.each(toSearch(), this::search))
          .thenRun(this::finish);
    }

    void finish() {
      again = nextAgain;
      doubted = nextDoubted;
      stranded = found;
    }

    private CompletableFuture<Void> ask(TaskKey waiter, int from, int limit) {
      return context
          .partitions()
          .callHome(waiter, new FlowCall.Roll(waiter, null, from, limit))
          .thenCompose(
              open -> {
                Gathering gathering = open.gathering();
                reached.remove(waiter);
                if (gathering == null) {
                  return Futures.done();
                } else if (open.lost()) {
                  post.owe(Gatherings.reminder(waiter, gathering));
                } else if (open.next() < gathering.size()) {
                  reached.put(waiter, open.next());
                  if (reached.size() > MEMBERS) {
                    reached.remove(reached.keySet().iterator().next());
                  }
                }
                return FlowCall.Glimpses.of(
                        context.partitions(),
                        open.members().stream().map(FlowCall.Member::key).toList())
                    .thenAccept(
                        tasks ->
                            open.members()
                                .forEach(
                                    member ->
                                        judge(
                                            gathering.watch(waiter, member.index()),
                                            member.key(),
                                            tasks.get(member.key()),
                                            gathering.ofChildren())));
              });
    }

    private void judge(Watch watch, TaskKey member, @Nullable Task task, boolean child) {
      if (task == null && !child) {
        if (!again.containsKey(watch.waiter())) {
          post.owe(new Errand.Observe(member, watch, false));
        }
        note(new Chain(List.of(watch.waiter(), member), Chain.End.MISSING), watch.index());
      } else if (task != null && task.open()) {
        if (Chain.goesOn(task)) {
          nested.add(watch.waiter());
        }
      } else if (doubted.contains(watch)) {
        post.owe(new Errand.Observe(member, watch, child));
        context
            .host()
            .repaired(
                "task "
                    + Names.quote(watch.waiter().id())
                    + " of tenant "
                    + member.tenant()
                    + " had not heard of the end of "
                    + Names.quote(member.id()));
      } else if (!post.owes(member, child, Long.MAX_VALUE) || task != null) {
        // Its report may be on the way, so only the next pass acts.
        nextDoubted.add(watch);
        nextAgain.putIfAbsent(watch.waiter(), watch.index());
      }
    }

    /**
     * Those in which the last pass found a cycle, and then others, which vary from pass to pass.
     */
    private List<TaskKey> toSearch() {
      List<TaskKey> all = new ArrayList<>(nested);
      Collections.rotate(all, (int) (passes * SEARCHES % Math.max(1, all.size())));
      Stream<TaskKey> known =
          stranded.stream().map(chain -> chain.tasks().get(0)).filter(nested::contains);
      return Stream.concat(known, all.stream().limit(SEARCHES)).distinct().toList();
    }

    private CompletableFuture<Void> search(TaskKey waiter) {
      return ChainSearch.ofSuspended(context.partitions(), waiter)
          .thenAccept(
              chain -> {
                // A task that is missing further down is found by the wait for it.
                if (chain.end() == Chain.End.CYCLE) {
                  note(chain, 0);
                }
              })
          .exceptionally(error -> null);
    }

    private void note(Chain chain, int index) {
      TaskKey waiter = chain.tasks().get(0);
      if (found.size() < FINDINGS
          && found.stream()
              .noneMatch(
                  other ->
                      other.last().equals(chain.last()) || other.tasks().get(0).equals(waiter))) {
        found.add(chain);
        nextAgain.putIfAbsent(waiter, index);
      }
    }
  }
}
