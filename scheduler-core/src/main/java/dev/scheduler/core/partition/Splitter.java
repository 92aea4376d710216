package dev.scheduler.core.partition;

import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.partition.log.Bequests;
import dev.scheduler.core.partition.log.Journal;
import dev.scheduler.core.partition.tables.Territory;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.IntakeState;
import dev.scheduler.core.port.topic.Topic;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.GrowthCall;
import java.util.function.Consumer;

/**
 * A partition's part in a doubling (rules 28 and 29). A split or an inheritance is the last commit
 * of an epoch. Memory never shows it: the partition is taken over anew, and replay does the rest.
 */
final class Splitter {
  private enum Phase {
    RUNNING,
    /** A parent waits for its checkpoint in flight, and goes on working meanwhile. */
    FINISHING_CHECKPOINT,
    /** It has stopped working, and makes its bequest at the next commit. */
    STOPPED,
    STORING_BEQUEST,
    /** It splits in the next commit. */
    BEQUEST_STORED,
    /** An heir inherits in the next commit. */
    BEQUEST_READ,
    /** The last commit has begun. */
    OVER
  }

  private final PartitionContext context;
  private final Territory territory;
  private final RetryingStore store;
  private final Topic topic;
  private final RecordApplier intake;
  private final BackupHold backup;
  private final GrowthWalk walk;
  private Phase phase = Phase.RUNNING;
  private Bytes bequestName = Bytes.EMPTY;
  private Bytes inheritance = Bytes.EMPTY;
  private long changesAtBequest;
  private boolean busy;

  Splitter(
      PartitionContext context,
      RetryingStore store,
      Topic topic,
      RecordApplier intake,
      BackupHold backup,
      GrowthWalk walk) {
    this.context = context;
    this.store = store;
    this.topic = topic;
    this.intake = intake;
    this.backup = backup;
    this.walk = walk;
    territory = context.territory();
  }

  /** Whether the partition does nothing more but end its epoch. */
  boolean stopped() {
    return phase != Phase.RUNNING && phase != Phase.FINISHING_CHECKPOINT;
  }

  boolean over() {
    return phase == Phase.OVER;
  }

  long nextSteadyMs() {
    return walk.nextSteadyMs();
  }

  void call(GrowthCall call, Consumer<GrowthCall.Part> reply) {
    // The caller has seen the stored format rise.
    context.state().format().raiseTo(2);
    walk.pace(call.rate());
    switch (call.verb()) {
      case LOOK -> {}
      case COPY -> copy(call.from());
      case AWAIT -> territory.await(2 * call.from());
      case TURN -> {
        turn(2 * call.from(), () -> answer(reply));
        return;
      }
      case SPLIT -> {
        copy(call.from());
        if (territory.count() == call.from()
            && territory.stage() == Territory.Stage.COPIED
            && phase == Phase.RUNNING) {
          phase = Phase.FINISHING_CHECKPOINT;
        }
      }
      case INHERIT -> inherit(call);
      case TIDY -> tidy(call.from());
    }
    answer(reply);
  }

  void run() {
    if (phase == Phase.FINISHING_CHECKPOINT && context.journal().stopCheckpoints()) {
      phase = Phase.STOPPED;
      context.journal().hurry();
    }
    // A backup's hold has no checkpoints, so the copies would only fill memory.
    if (phase == Phase.RUNNING && !backup.holding()) {
      walk.run();
    }
  }

  /** A commit is about to start, with all else that it will hold. */
  void committing() {
    // An answer that was on its way when the parent stopped may have changed something since.
    if (phase == Phase.STOPPED
        || (phase == Phase.BEQUEST_STORED && context.memory().changes() != changesAtBequest)) {
      storeBequest();
    } else if (phase == Phase.BEQUEST_STORED) {
      territory.split(bequestName);
      endEpoch();
    } else if (phase == Phase.BEQUEST_READ) {
      territory.inherit(territory.turnsTo());
      context.journal().inherit(inheritance);
      endEpoch();
    }
  }

  private void copy(int from) {
    if (territory.count() == from && territory.stage() == Territory.Stage.WHOLE) {
      territory.enter(Territory.Stage.COPYING);
      intake.arrivals.watchForStale();
    }
  }

  /**
   * The turn is at the log's end or later. No former owner can have read that far, and so none
   * sends a record to its old home that this one sends to its new.
   */
  private void turn(int count, Runnable then) {
    Futures.listen(
        store.once(topic.ends()),
        ends -> {
          TopicPosition end = ends.get(context.state().partition());
          if (end == null || stopped()) {
            return;
          }
          IntakeState state = context.state().intake();
          TopicPosition tail = intake.arrivals.tail();
          if (territory.turnsTo() < count
              || (territory.turnsTo() == count
                  && territory.count() < count
                  && turnIsGone(tail, end))) {
            territory.turn(count, tail.reaches(end) ? tail : end, state.generation());
          }
          boolean passed =
              territory.turnsTo() > count
                  || territory.count() >= count
                  || (state.position().topicId().equals(end.topicId())
                      && territory.turned(state.position(), state.generation()));
          if (passed) {
            then.run();
          } else {
            intake.after(territory.turnAt(), then);
          }
        },
        context.observer()::retrying);
  }

  /** Whether the topic is another now, or Kafka has lost the unread records before the turn. */
  private boolean turnIsGone(TopicPosition tail, TopicPosition end) {
    TopicPosition turn = territory.turnAt();
    return !turn.topicId().equals(end.topicId())
        || (end.offset() < turn.offset()
            && !territory.turned(tail, context.state().intake().generation()));
  }

  private void storeBequest() {
    phase = Phase.STORING_BEQUEST;
    Journal journal = context.journal();
    changesAtBequest = context.memory().changes();
    bequestName = new ByteWriter().number(journal.epoch()).number(changesAtBequest).toBytes();
    context.watch(
        new Bequests(store, context.state().partition())
            .write(bequestName, journal.bequest(), journal.stamp())
            .thenRun(
                () -> {
                  phase = Phase.BEQUEST_STORED;
                  journal.hurry();
                }));
  }

  private void inherit(GrowthCall call) {
    if (!territory.awaitsBequest() || territory.turnsTo() != 2 * call.from() || busy) {
      return;
    }
    busy = true;
    Futures.listen(
        new Bequests(store, context.state().partition() - call.from()).read(call.bequest()),
        bequest -> {
          phase = Phase.BEQUEST_READ;
          inheritance = bequest;
          context.journal().stopCheckpoints();
          context.journal().hurry();
        },
        error -> {
          busy = false;
          context.observer().retrying(error);
        });
  }

  private void tidy(int from) {
    if (territory.count() == 2 * from
        && territory.stage() == Territory.Stage.SPLIT
        && !backup.holding()
        && !busy) {
      busy = true;
      context.watch(
          new Bequests(store, context.state().partition())
              .drop(context.journal().stamp())
              .thenRun(
                  () -> {
                    busy = false;
                    territory.enter(Territory.Stage.TIDYING);
                  }));
    }
  }

  private void endEpoch() {
    phase = Phase.OVER;
    context.journal().afterCommit(() -> context.failure().accept(new RedrawnException()));
  }

  private void answer(Consumer<GrowthCall.Part> reply) {
    context.reply(
        reply,
        new GrowthCall.Part(
            territory.count(),
            walk.percent(),
            intake.arrivals.staleAgoMs(),
            backup.holding(),
            territory.bequest()));
  }
}
