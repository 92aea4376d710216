package dev.scheduler.server.cluster;

import akka.persistence.typed.EventAdapter;
import akka.persistence.typed.EventSeq;
import akka.persistence.typed.PersistenceId;
import akka.persistence.typed.SnapshotAdapter;
import akka.persistence.typed.javadsl.CommandHandler;
import akka.persistence.typed.javadsl.Effect;
import akka.persistence.typed.javadsl.EventHandler;
import akka.persistence.typed.javadsl.EventSourcedBehavior;
import akka.persistence.typed.javadsl.RetentionCriteria;
import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.roster.RollCall;
import dev.scheduler.core.roster.Roster;
import dev.scheduler.core.roster.WorkerEvent;
import dev.scheduler.core.wire.Question;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The roster of workers, stored as events. A snapshot now and then lets the older ones be deleted.
 */
final class SlaveRegistry extends EventSourcedBehavior<SlaveRegistry.Ask, WorkerEvent, Roster> {
  static final int EVENTS_PER_SNAPSHOT = 200;

  record Ask(Question.OfRegistry<?> question, CompletableFuture<Object> reply) {}

  private final Clock clock;
  private final Map<String, Long> poolEpochs = new HashMap<>();

  SlaveRegistry(Clock clock) {
    super(PersistenceId.ofUniqueId("SlaveRegistry"));
    this.clock = clock;
  }

  @Override
  public Roster emptyState() {
    return new Roster();
  }

  @Override
  public CommandHandler<Ask, WorkerEvent, Roster> commandHandler() {
    return this::handle;
  }

  @Override
  public EventHandler<Roster, WorkerEvent> eventHandler() {
    return Roster::apply;
  }

  @Override
  public RetentionCriteria retentionCriteria() {
    return RetentionCriteria.snapshotEvery(EVENTS_PER_SNAPSHOT, 2).withDeleteEventsOnSnapshot();
  }

  @Override
  public EventAdapter<WorkerEvent, byte[]> eventAdapter() {
    return new EventAdapter<>() {
      @Override
      public byte[] toJournal(WorkerEvent event) {
        return event.write(new ByteWriter()).toBytes().array();
      }

      @Override
      public String manifest(WorkerEvent event) {
        return "";
      }

      @Override
      public EventSeq<WorkerEvent> fromJournal(byte[] stored, String manifest) {
        return EventSeq.single(WorkerEvent.read(new ByteReader(Bytes.wrap(stored))));
      }
    };
  }

  @Override
  public SnapshotAdapter<Roster> snapshotAdapter() {
    return new SnapshotAdapter<>() {
      @Override
      public Object toJournal(Roster roster) {
        return roster.snapshot().array();
      }

      @Override
      public Roster fromJournal(Object stored) {
        return Roster.read(Bytes.wrap((byte[]) stored));
      }
    };
  }

  private Effect<WorkerEvent, Roster> handle(Roster roster, Ask ask) {
    if (ask.question() instanceof Question.Attend attend) {
      RollCall call = attend.call();
      boolean newest = poolEpochs.merge(call.pool(), call.epoch(), Math::max) == call.epoch();
      return store(
          newest ? roster.reconcile(call, clock.millis()) : List.of(),
          ask,
          after -> after.draining(call.pool()));
    } else if (ask.question() instanceof Question.Drain drain) {
      return store(
          roster.drain(drain.worker(), clock.millis()), ask, after -> after.find(drain.worker()));
    }
    return store(List.of(), ask, Roster::rows);
  }

  private Effect<WorkerEvent, Roster> store(
      List<WorkerEvent> events, Ask ask, Function<Roster, Object> answer) {
    return Effect()
        .persist(events)
        .thenRun((Roster after) -> ask.reply().complete(answer.apply(after)));
  }
}
