package dev.scheduler.core.actor.metrics;

import akka.actor.typed.Behavior;
import dev.scheduler.core.diagnosis.ActorMessage;
import dev.scheduler.core.diagnosis.ActorState;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.wire.Question;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An instance's live actors, and a bounded record of the messages that they have handled lately.
 */
public final class ActorLog {
  private static final int MOST_TASKS_PER_MESSAGE = 500;

  /** A message that only carries another, and is recorded under the name of that one. */
  public interface Envelope {
    Object content();
  }

  /** The newest messages, up to a weight of one for each and one for each of its tasks. */
  private static final class Ring {
    private final Deque<ActorMessage> messages = new ArrayDeque<>();
    private int room;

    Ring(int room) {
      this.room = room;
    }

    synchronized void add(ActorMessage message) {
      messages.add(message);
      for (room -= 1 + message.tasks().size(); room < 0; ) {
        room += 1 + messages.remove().tasks().size();
      }
    }

    synchronized void forget(Predicate<String> tenants) {
      List<ActorMessage> before = all();
      before.forEach(message -> room += 1 + messages.remove().tasks().size());
      before.stream()
          .filter(message -> message.tasks().stream().map(TaskKey::tenant).noneMatch(tenants))
          .forEach(this::add);
    }

    synchronized List<ActorMessage> all() {
      return List.copyOf(messages);
    }
  }

  /** One actor. Only that actor writes to it. */
  private static final class Resident {
    final String path;
    volatile TimedMailbox.@Nullable Queue mailbox;
    final LongAdder handled = new LongAdder();
    final LongAdder busyMicros = new LongAdder();

    Resident(String path) {
      this.path = path;
    }

    int depth() {
      return Optional.ofNullable(mailbox).map(TimedMailbox.Queue::numberOfMessages).orElse(0);
    }

    boolean gone() {
      return Optional.ofNullable(mailbox).map(queue -> queue.closed).orElse(false);
    }
  }

  private static final ClassValue<String> NAMES =
      new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> type) {
          return type.getSimpleName();
        }
      };

  private final String instance;
  private final Clock clock;

  /**
   * Messages about tasks have a ring of their own, so that ticks and sweeps do not push them out.
   */
  private final Ring ofTasks = new Ring(20_000);

  private final Ring others = new Ring(4_000);
  private final Map<String, Resident> residents = new ConcurrentHashMap<>();

  ActorLog(String instance, Clock clock) {
    this.instance = instance;
    this.clock = clock;
  }

  /**
   * Wraps an actor's handler.
   *
   * @param tasks gives those that a message has just concerned, or null to leave it unrecorded
   */
  public <T> akka.japi.function.Function<T, Behavior<T>> around(
      String path, Function<T, Behavior<T>> handler, Function<T, @Nullable List<TaskKey>> tasks) {
    return around(path, handler, tasks, () -> "");
  }

  /** Wraps an actor's handler, and adds the text from {@code detail} to each message's name. */
  public <T> akka.japi.function.Function<T, Behavior<T>> around(
      String path,
      Function<T, Behavior<T>> handler,
      Function<T, @Nullable List<TaskKey>> tasks,
      Supplier<String> detail) {
    return recording(path, handler, tasks, detail)::apply;
  }

  /** The same for a handler that gives something other than a behavior. */
  public <T, R> Function<T, R> recording(
      String path,
      Function<T, R> handler,
      Function<T, @Nullable List<TaskKey>> tasks,
      Supplier<String> detail) {
    Resident resident = new Resident(path);
    residents.put(path, resident);
    String name = path.substring(path.lastIndexOf('/') + 1);
    return command -> {
      TimedMailbox.Queue mailbox = TimedMailbox.current();
      resident.mailbox = mailbox;
      long beganNanos = System.nanoTime();
      long waitMicros = mailbox == null ? 0 : (beganNanos - mailbox.enqueuedAtNanos) / 1_000;
      R next = handler.apply(command);
      List<TaskKey> keys = tasks.apply(command);
      if (keys != null) {
        long micros = (System.nanoTime() - beganNanos) / 1_000;
        resident.handled.increment();
        resident.busyMicros.add(micros);
        (keys.isEmpty() ? others : ofTasks)
            .add(
                new ActorMessage(
                    clock.millis(),
                    instance,
                    name,
                    nameOf(command).concat(detail.get()),
                    waitMicros,
                    micros,
                    keys.size() > MOST_TASKS_PER_MESSAGE
                        ? List.copyOf(keys.subList(0, MOST_TASKS_PER_MESSAGE))
                        : keys,
                    keys.size()));
      }
      return next;
    };
  }

  /**
   * Finds recorded messages, newest first. Each result names at most one task, which is the task
   * asked for if there was one.
   */
  public List<ActorMessage> find(Question.Messages wanted) {
    Predicate<TaskKey> named = key -> wanted.task().isEmpty() || key.id().equals(wanted.task());
    return Stream.concat(ofTasks.all().stream(), others.all().stream())
        .filter(
            one ->
                one.atMs() >= wanted.sinceMs()
                    && (wanted.task().isEmpty() || one.tasks().stream().anyMatch(named)))
        .filter(
            one ->
                wanted.actor().isEmpty()
                    || one.actor().equalsIgnoreCase(wanted.actor())
                    || kind(one.actor()).equalsIgnoreCase(wanted.actor()))
        .sorted(Comparator.comparingLong(ActorMessage::atMs).reversed())
        .limit(wanted.limit())
        .map(
            one ->
                new ActorMessage(
                    one.atMs(),
                    instance,
                    one.actor(),
                    one.message(),
                    one.waitMicros(),
                    one.handleMicros(),
                    one.tasks().stream().filter(named).limit(1).toList(),
                    one.taskCount()))
        .toList();
  }

  /** Lists the live actors, and forgets the actors that have stopped. */
  public List<ActorState> actors() {
    residents.values().removeIf(Resident::gone);
    return residents.values().stream()
        .map(
            one ->
                new ActorState(
                    instance, one.path, one.depth(), one.handled.sum(), one.busyMicros.sum()))
        .toList();
  }

  /** The kind of an actor, such as {@code Slave}, taken from its name or path. */
  public static String kind(String actor) {
    return actor.substring(actor.lastIndexOf('/') + 1).split("-", 2)[0];
  }

  /** Drops the messages about these tenants' tasks. */
  public void forget(Predicate<String> tenants) {
    ofTasks.forget(tenants);
  }

  public static List<TaskKey> tasksOf(List<AttemptChange> changes) {
    List<TaskKey> keys = new ArrayList<>(changes.size());
    for (AttemptChange one : changes) {
      keys.add(
          (one instanceof AttemptChange.Live live
                  ? live.attempt().token()
                  : ((AttemptChange.Ended) one).token())
              .key());
    }
    return keys;
  }

  private static String nameOf(Object command) {
    Object shown = command instanceof Envelope envelope ? envelope.content() : command;
    return shown instanceof Enum<?> signal ? signal.name() : NAMES.get(shown.getClass());
  }
}
