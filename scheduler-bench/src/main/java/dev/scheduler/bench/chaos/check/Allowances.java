package dev.scheduler.bench.chaos.check;

import static dev.scheduler.bench.chaos.history.History.SECOND;

import dev.scheduler.bench.chaos.history.Cut;
import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.Rejection;
import dev.scheduler.bench.chaos.history.Run;
import dev.scheduler.bench.chaos.history.Sent;
import dev.scheduler.bench.chaos.history.Strike;
import dev.scheduler.bench.chaos.history.Strike.Effect;
import dev.scheduler.bench.chaos.history.TaskHistory;
import java.util.List;
import java.util.stream.Stream;

/** What the contract lets each kind of fault cause. */
final class Allowances {
  /**
   * A worker may have polled last half a lease before it stalled, so a stall of the other half can
   * use the lease up. The pools have the default lease of 20 s.
   */
  private static final long LOSING_STALL = 10 * SECOND;

  /** How long after a stall the worker may still be starting what it was handed before. */
  private static final long WAKING = 5 * SECOND;

  private final History history;
  private final List<Strike> longStalls;

  Allowances(History history) {
    this.history = history;
    longStalls =
        history
            .strikes(Effect.WORKER_STALLED)
            .filter(stall -> stall.to() - stall.from() >= LOSING_STALL)
            .toList();
  }

  /** Whether the run's worker was silent for so long that the service might give the attempt up. */
  boolean mayBeLost(Run run) {
    return stallsOf(run).anyMatch(stall -> stall.overlaps(run.started() - WAKING, run.answered()));
  }

  /**
   * Whether the attempt may have been given up before its handler began. Such a run says nothing
   * about the state of its task at its start.
   */
  boolean mayBeBelated(Run run) {
    return !run.accepted()
        && stallsOf(run).anyMatch(stall -> stall.overlaps(run.started() - WAKING, run.started()));
  }

  boolean killed(String worker) {
    return history.strikes(Effect.WORKER_KILLED).anyMatch(kill -> kill.subject().equals(worker));
  }

  boolean clockWasAheadBy(long time) {
    return history.strikes(Effect.CLOCK_AHEAD).anyMatch(skew -> skew.from() <= time);
  }

  /** Whether the times that instances stored within a span can be compared with each other. */
  boolean clocksAgreed(long from, long to) {
    return Stream.concat(history.strikes(Effect.CLOCK_AHEAD), history.strikes(Effect.CLOCK_BEHIND))
        .noneMatch(skew -> skew.overlaps(from, to));
  }

  /**
   * Whether the loss of a record needs no more reporting than it got. A cut must be reported if the
   * service can notice it. Nobody can notice the loss of a tail of which nothing was read.
   */
  boolean lossAccountedFor(TaskHistory task, Sent sent) {
    List<Cut> cuts =
        history.cuts.stream().filter(cut -> cut.took(task.id(), sent.purpose())).toList();
    return cuts.stream().noneMatch(cut -> partlyRead(cut) || gapInForwards(cut, sent))
        || cuts.stream().anyMatch(cut -> reported(cut, sent));
  }

  private boolean reported(Cut cut, Sent sent) {
    return history.rejections.stream()
        .filter(Rejection::reportsLoss)
        .filter(report -> report.at() >= cut.from())
        .anyMatch(
            report ->
                report.partition() == cut.partition() || report.partition() == sent.partition());
  }

  /** A task of the tail that started before the cut shows that its owner had read into the tail. */
  private boolean partlyRead(Cut cut) {
    return cut.records().stream()
        .filter(name -> name.purpose() == Sent.Purpose.ORIGINAL)
        .flatMap(name -> history.task(name.task()).stream())
        .filter(task -> task.firstStart() < cut.at())
        .flatMap(task -> task.sent(Sent.Purpose.ORIGINAL).stream())
        .anyMatch(sent -> sent.route() == Sent.Route.HOME && sent.partition() == cut.partition());
  }

  /** A home that takes a later forward from the same origin can see that one is missing. */
  private boolean gapInForwards(Cut cut, Sent sent) {
    if (sent.route() != Sent.Route.MISROUTED || sent.partition() == cut.partition()) {
      return false;
    }
    return history.tasks().stream()
        .filter(other -> !other.runs().isEmpty() && other.plan().home() == cut.partition())
        .flatMap(other -> other.sent(Sent.Purpose.ORIGINAL).stream())
        .anyMatch(later -> later.partition() == sent.partition() && later.sent() > cut.at());
  }

  private Stream<Strike> stallsOf(Run run) {
    return longStalls.stream().filter(stall -> stall.subject().equals(run.worker()));
  }
}
