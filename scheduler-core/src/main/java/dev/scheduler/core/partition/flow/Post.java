package dev.scheduler.core.partition.flow;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.model.flow.Errand;
import dev.scheduler.core.model.task.Notes;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.core.query.FlowCall;
import dev.scheduler.core.query.Partitions;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what a partition owes, and sends it until its receiver has committed it (rule 24).
 *
 * <p>What one commit owes a receiver goes into a letter, which is a note in that commit. Each
 * partition gets two trays of letters, one for floods and one for the rest, and the topic of
 * outcomes gets one. A tray has one call in flight, so its letters arrive in order, and a receiver
 * that is away holds up no other.
 *
 * <p>Trays are for the partitions that the service was created with. After a growth, a tray's call
 * goes to each partition that has come from that one, so a split changes the order of no errand.
 */
public final class Post {
  private static final int OUTCOMES = -1;
  private static final int LETTER_BYTES = 32 * 1024;
  private static final int LETTERS_PER_CALL = 256;
  private static final int CALL_BYTES = 64 * 1024;
  private static final long FIRST_PAUSE_MS = 50;
  private static final long LONGEST_PAUSE_MS = 1_000;

  /** A letter that is still being written. */
  private record Draft(long serial, ByteWriter content) {}

  /** The sending of one tray's letters. */
  private static final class Round {
    /** The letters that are in flight, or have arrived and are yet to be struck off. */
    final List<TaskKey> sent = new ArrayList<>();

    boolean inFlight;
    long pauseMs;
    long restsUntilSteadyMs;
  }

  private final FlowContext context;
  private final Map<Integer, Draft> drafts = new TreeMap<>();

  /** The trays that have letters, in the order of their turns. */
  private final Map<Integer, Round> rounds = new LinkedHashMap<>();

  private long bulkBytesInFlight;
  private boolean keeping;
  private long committingSerial;
  private long durableSerial = Long.MIN_VALUE;

  Post(FlowContext context) {
    this.context = context;
    findTrays();
  }

  /** Makes an errand part of the next commit. */
  public void owe(Errand errand) {
    add(tray(errand.task(), errand.bulk()), errand::write);
  }

  /** Whether an errand for this task's home, from before a serial, may not have been done. */
  public boolean owes(TaskKey task, boolean bulk, long beforeSerial) {
    int tray = tray(task, bulk);
    Draft draft = drafts.get(tray);
    Lane lane = lane(tray);
    return (draft != null && draft.serial() < beforeSerial)
        || (lane != null && lane.floor().before(new Position(0, beforeSerial)));
  }

  /**
   * Whether any letter from before a serial has yet to arrive, but for those that are postdated.
   */
  public boolean owesAnyBefore(long serial) {
    return drafts.values().stream().anyMatch(draft -> draft.serial() < serial)
        || rounds.keySet().stream()
            .map(this::lane)
            .anyMatch(
                lane ->
                    lane != null
                        && lane.count() > 0
                        && lane.floor().before(new Position(0, serial)));
  }

  /** Whether the last call to this task's home has failed. */
  public boolean failsToReach(TaskKey task) {
    Round round = rounds.get(tray(task, false));
    return round != null && round.pauseMs > 0;
  }

  /** How many letters wait in the trays of receivers, or else in that of the outcomes. */
  public long waiting(boolean outcomes) {
    return rounds.keySet().stream()
        .filter(tray -> (tray == OUTCOMES) == outcomes)
        .map(this::lane)
        .filter(lane -> lane != null && lane.floor().atMs() == 0)
        .mapToLong(Lane::count)
        .sum();
  }

  /** Owes errands to this very partition, which are not to be done before a time. */
  void postdate(List<? extends Errand> errands, long atMs) {
    ByteWriter content = new ByteWriter();
    errands.forEach(errand -> errand.write(content));
    seal(tray(errands.get(0).task(), true), new Draft(context.clock().nextSerial(), content), atMs);
  }

  void announce(Outgoing.Ended ended) {
    add(OUTCOMES, out -> out.text(ended.key()).bytes(ended.event()).bytes(ended.brief()));
  }

  /** While this is on, letters that have arrived are not struck off, and those behind them wait. */
  public void keepLetters(boolean on) {
    keeping = on;
  }

  /** A commit is about to start. */
  public void committing() {
    drafts.forEach((tray, draft) -> seal(tray, draft, 0));
    drafts.clear();
    committingSerial = context.clock().lastSerial();
  }

  public void committed() {
    durableSerial = committingSerial;
  }

  /** Takes note of any tray that has letters, as after a takeover or a repair. */
  void findTrays() {
    for (Lane lane : context.memory().lanes()) {
      if (lane.key() instanceof LaneKey.Tray tray && lane.count() > 0) {
        rounds.computeIfAbsent(tray.number(), any -> new Round());
      }
    }
  }

  /** Strikes off the letters that have arrived, and sends those that are durable and due. */
  public void run() {
    if (rounds.isEmpty()) {
      return;
    }
    for (int tray : List.copyOf(rounds.keySet())) {
      Round round = requireNonNull(rounds.get(tray));
      if (round.inFlight || !struck(round)) {
        continue;
      }
      Lane lane = lane(tray);
      if (lane == null || lane.count() == 0) {
        rounds.remove(tray);
      } else if (lane.floor().atMs() <= context.nowMs()
          && round.restsUntilSteadyMs <= context.clock().steadyMs()
          && !(bulk(tray) && bulkBytesInFlight >= context.budget().unreadBytes())
          && context.loader().first(lane) != null) {
        send(tray, round, lane);
      }
    }
  }

  /** How long until {@link #run} has work, if no input comes. */
  public long idleMs() {
    long idleMs = Long.MAX_VALUE;
    for (Map.Entry<Integer, Round> round : rounds.entrySet()) {
      Lane lane = lane(round.getKey());
      if (lane != null && lane.count() > 0 && !round.getValue().inFlight) {
        long waitMs =
            Math.max(
                lane.floor().atMs() - context.nowMs(),
                round.getValue().restsUntilSteadyMs - context.clock().steadyMs());
        // One that is due waits for a read, a commit or a call, whose end wakes the partition.
        idleMs = waitMs > 0 ? Math.min(idleMs, waitMs) : idleMs;
      }
    }
    return idleMs;
  }

  private void add(int tray, Consumer<ByteWriter> item) {
    Draft draft =
        drafts.computeIfAbsent(
            tray, any -> new Draft(context.clock().nextSerial(), new ByteWriter(256)));
    item.accept(draft.content());
    if (draft.content().size() >= Math.min(LETTER_BYTES, context.budget().unreadBytes() / 8)) {
      seal(tray, draft, 0);
      drafts.remove(tray);
    }
    context.journal().hurry();
  }

  private void seal(int tray, Draft draft, long dueAtMs) {
    context.memory().create(Notes.letter(tray, draft.serial(), dueAtMs, draft.content().toBytes()));
    rounds.computeIfAbsent(tray, any -> new Round());
  }

  private boolean struck(Round round) {
    if (keeping) {
      return round.sent.isEmpty();
    }
    for (Iterator<TaskKey> letters = round.sent.iterator(); letters.hasNext(); ) {
      TaskKey letter = letters.next();
      if (context.has(letter)) {
        context.memory().strike(letter);
        letters.remove();
      }
    }
    return round.sent.isEmpty();
  }

  private void send(int tray, Round round, Lane lane) {
    List<Bytes> letters = new ArrayList<>();
    long bytes = 0;
    for (Map.Entry<Position, Task> entry :
        lane.cached(Position.START, Math.min(LETTERS_PER_CALL, context.budget().roundTasks()))
            .entrySet()) {
      Task letter = entry.getValue();
      if (bytes >= CALL_BYTES
          || !entry.getKey().before(lane.gap())
          || letter.serial() > durableSerial
          || letter.dueAtMs() > context.nowMs()) {
        break;
      }
      letters.add(Notes.content(letter));
      round.sent.add(letter.key());
      bytes += Notes.content(letter).length();
    }
    if (letters.isEmpty()) {
      return;
    }
    context.memory().serve(lane);
    rounds.remove(tray);
    rounds.put(tray, round);
    round.inFlight = true;
    long counted = bulk(tray) ? bytes : 0;
    bulkBytesInFlight += counted;
    CompletableFuture<?> call =
        tray == OUTCOMES ? context.publish().apply(outcomes(letters)) : deliver(tray / 2, letters);
    Futures.listen(
        call, done -> answered(round, counted, null), error -> answered(round, counted, error));
  }

  private CompletableFuture<?> deliver(int root, List<Bytes> letters) {
    Partitions partitions = context.partitions();
    if (partitions.count() == context.state().territory().founding()) {
      return partitions.call(root, null, new FlowCall.Deliver(letters));
    }
    Map<Integer, ByteWriter> shares = new TreeMap<>();
    for (Errand errand : open(letters, Errand::read)) {
      errand.write(
          shares.computeIfAbsent(partitions.homeOf(errand.task()), any -> new ByteWriter()));
    }
    return Futures.each(
        shares.entrySet(),
        share ->
            partitions.call(
                share.getKey(), null, new FlowCall.Deliver(List.of(share.getValue().toBytes()))));
  }

  private void answered(Round round, long counted, @Nullable Throwable error) {
    bulkBytesInFlight -= counted;
    round.inFlight = false;
    round.pauseMs =
        error == null ? 0 : Math.min(LONGEST_PAUSE_MS, Math.max(FIRST_PAUSE_MS, 2 * round.pauseMs));
    round.restsUntilSteadyMs = context.clock().steadyMs() + round.pauseMs;
    if (error != null) {
      round.sent.clear();
      context.host().retrying(error);
    }
  }

  private List<Outgoing> outcomes(List<Bytes> letters) {
    return open(letters, in -> new Outgoing.Ended(in.text(), in.bytes(), in.bytes()));
  }

  /** What is in some letters. The rest of one that cannot be decoded is reported (rule 22). */
  <T> List<T> open(List<Bytes> letters, Function<ByteReader, T> read) {
    List<T> items = new ArrayList<>();
    for (Bytes letter : letters) {
      try {
        for (ByteReader in = new ByteReader(letter); in.hasMore(); ) {
          items.add(read.apply(in));
        }
      } catch (MalformedException e) {
        context.host().damaged("a letter of a flow cannot be decoded: " + e.getMessage());
      }
    }
    return items;
  }

  private int tray(TaskKey task, boolean bulk) {
    return 2 * Routing.home(task.routingKey(), context.state().territory().founding())
        + (bulk ? 1 : 0);
  }

  private static boolean bulk(int tray) {
    return tray % 2 == 1;
  }

  private @Nullable Lane lane(int tray) {
    return context.memory().lane(new LaneKey.Tray(tray));
  }
}
