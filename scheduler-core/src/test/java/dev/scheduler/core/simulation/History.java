package dev.scheduler.core.simulation;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.port.store.FakeStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Passes on to the model those steps that no crash can undo any more: the ones whose commit landed
 * before the next claim, or lies within its epoch's seal. It watches the store from outside, so it
 * does not rely on the fence that it tests.
 */
final class History {
  /**
   * One change of a task.
   *
   * @param clockMs what its owner's clock read
   * @param trueMs when it happened
   * @param holdOver whether its owner has had the longest time that new tasks wait for the
   *     correction of a clock
   */
  record Step(int partition, Event event, Task task, long clockMs, long trueMs, boolean holdOver) {}

  private record Epoch(int partition, long number) {}

  private final FakeStore store;
  private final Model model;
  private final Map<Epoch, Tenure> tenures = new HashMap<>();

  History(FakeStore store, Model model) {
    this.store = store;
    this.model = model;
  }

  Tenure begin(int partition) {
    return new Tenure(partition);
  }

  void sealed(int partition, long epoch, long length) {
    Tenure tenure = tenures.get(new Epoch(partition, epoch));
    if (tenure != null) {
      model.sealed(length, tenure.durable);
      tenure.durableUpTo(length);
    }
  }

  /** The steps of one owner. */
  final class Tenure {
    private final int partition;
    private final List<List<Step>> commits = new ArrayList<>();
    private List<Step> gathering = new ArrayList<>();
    private long epoch;
    private int durable;

    private Tenure(int partition) {
      this.partition = partition;
    }

    /** 0 until its claim is answered. */
    long epoch() {
      return epoch;
    }

    boolean superseded() {
      return epoch != 0 && epoch != store.epoch(partition).join();
    }

    long claimed(long number) {
      epoch = number;
      tenures.put(new Epoch(partition, number), this);
      return number;
    }

    void happened(Event event, Task task, long clockMs, long trueMs, boolean holdOver) {
      gathering.add(new Step(partition, event, task, clockMs, trueMs, holdOver));
    }

    /** A commit is sent, maybe once more. Returns what to run when it lands. */
    Runnable appending(long index) {
      if (index == commits.size()) {
        commits.add(gathering);
        gathering = new ArrayList<>();
      }
      return () -> durableUpTo(superseded() ? 0 : index + 1);
    }

    private void durableUpTo(long length) {
      while (durable < length) {
        commits.set(durable++, List.of()).forEach(model::apply);
      }
    }
  }
}
