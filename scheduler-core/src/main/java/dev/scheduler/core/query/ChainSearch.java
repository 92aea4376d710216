package dev.scheduler.core.query;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.diagnosis.Chain;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Finds what a task waits for. It goes depth first, and stops at the first chain that is stranded.
 */
public final class ChainSearch {
  /** How many waiting tasks one search looks into. */
  private static final int MOST_VISITS = 200;

  private static final int MEMBERS_PER_VISIT = 64;

  private final Partitions partitions;
  private final Set<TaskKey> visited = new HashSet<>();

  private ChainSearch(Partitions partitions) {
    this.partitions = partitions;
  }

  public static CompletableFuture<Chain> ofSuspended(Partitions partitions, TaskKey task) {
    return new ChainSearch(partitions).members(new Chain(List.of(task), Chain.End.HOLDS));
  }

  private CompletableFuture<Chain> visit(List<TaskKey> path, Task task) {
    Chain here = new Chain(path, Chain.End.HOLDS);
    if (!Chain.goesOn(task) || visited.size() == MOST_VISITS || !visited.add(task.key())) {
      return completedFuture(here);
    }
    if (task.state() == State.SUSPENDED) {
      return members(here);
    }
    return partitions
        .call(partitions.homeOf(task.key()), null, new Call.Head(task.key()))
        .thenCompose(
            answer ->
                answer instanceof Answer.Found head && !head.task().key().equals(task.key())
                    ? follow(here, List.of(head.task()), 0, here)
                    : completedFuture(here));
  }

  private CompletableFuture<Chain> members(Chain here) {
    return partitions
        .call(
            partitions.homeOf(here.last()),
            null,
            new FlowCall.Roll(here.last(), null, 0, MEMBERS_PER_VISIT))
        .thenCompose(
            open -> {
              List<TaskKey> keys = open.members().stream().map(FlowCall.Member::key).toList();
              boolean children = open.gathering() != null && open.gathering().ofChildren();
              return FlowCall.Glimpses.of(partitions, keys)
                  .thenCompose(found -> among(here, keys, found, children));
            });
  }

  private CompletableFuture<Chain> among(
      Chain here, List<TaskKey> keys, Map<TaskKey, Task> found, boolean children) {
    Optional<Chain> absent =
        keys.stream()
            .filter(key -> !found.containsKey(key))
            .findFirst()
            .map(key -> here.to(key, children ? Chain.End.UNMADE : Chain.End.MISSING));
    if (absent.isPresent() && !children) {
      return completedFuture(absent.get());
    }
    List<Task> open =
        keys.stream()
            .distinct()
            .map(found::get)
            .filter(task -> task != null && task.open())
            .sorted(Comparator.comparingInt(ChainSearch::rank))
            .toList();
    return follow(here, open, 0, absent.orElse(here));
  }

  /** The first member's chain stands, unless a later one's is stranded. */
  private CompletableFuture<Chain> follow(Chain here, List<Task> members, int index, Chain best) {
    if (index == members.size() || best.stranded()) {
      return completedFuture(best);
    }
    Task member = members.get(index);
    CompletableFuture<Chain> found =
        here.tasks().contains(member.key())
            ? completedFuture(here.to(member.key(), Chain.End.CYCLE))
            : visit(here.to(member.key(), Chain.End.HOLDS).tasks(), member);
    return found.thenCompose(
        chain -> follow(here, members, index + 1, index == 0 || chain.stranded() ? chain : best));
  }

  /** A task that fails or does not start tells more than one that runs. */
  private static int rank(Task task) {
    return task.state() == State.RETRYING ? 0 : Chain.goesOn(task) ? 1 : task.pending() ? 2 : 3;
  }
}
