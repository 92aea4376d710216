package dev.scheduler.client;

import dev.scheduler.client.transport.NoAnswerException;
import dev.scheduler.client.transport.RecordBatch;
import dev.scheduler.client.transport.Reply;
import dev.scheduler.client.transport.Request;
import dev.scheduler.client.transport.Transport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Submits, reads, awaits, signals, cancels and retries tasks over HTTP. Safe for many threads, with
 * nothing to close.
 *
 * <p>A call that gets 503 or no answer is repeated on the next instance. One that fails for good
 * throws {@link SchedulerException}.
 */
public final class SchedulerClient {
  /** Short enough for the idle limits of most proxies. */
  private static final Duration LONGEST_HOLD = Duration.ofSeconds(25);

  private final Transport transport;
  private final Duration patience;

  private SchedulerClient(Builder builder) {
    this.transport = new Transport(builder.urls, builder.token);
    this.patience = builder.patience;
  }

  /** Begins a client of the instances at these URLs, such as {@code http://127.0.0.1:8080}. */
  public static Builder builder(String... urls) {
    return builder(List.of(urls));
  }

  /** Begins a client of the instances at these URLs. */
  public static Builder builder(List<String> urls) {
    return new Builder(List.copyOf(urls));
  }

  /** Schedules a task, and gives its id once Kafka has it. */
  public String submit(Task task) {
    return submit(List.of(task)).get(0);
  }

  /**
   * Schedules any number of tasks in order, in as few requests as the limits allow, and gives their
   * ids. If it throws, some may have been scheduled; submitting the same tasks again is safe.
   */
  public List<String> submit(Iterable<Task> tasks) {
    List<String> ids = new ArrayList<>();
    RecordBatch batch = new RecordBatch();
    for (Task task : tasks) {
      if (!batch.hasRoomFor(task.bytes())) {
        send(batch);
      }
      batch.add(task.bytes());
      ids.add(task.id());
    }
    send(batch);
    return ids;
  }

  private void send(RecordBatch batch) {
    while (batch.size() > 0) {
      Reply reply = call(batch.nextRequest());
      if (!reply.bodyRefused() || !batch.shrink()) {
        requireOk(reply);
        batch.removeSent();
      }
    }
  }

  /** Reads a task of the tenant {@code default}. */
  public Optional<TaskStatus> get(String id) {
    return get(TaskRef.of(id));
  }

  /** Reads a task. It is empty if the service keeps no such task. */
  public Optional<TaskStatus> get(TaskRef task) {
    Reply reply = call(Request.of("GET", task.target("")));
    return reply.status() == 404 ? Optional.empty() : Optional.of(status(reply));
  }

  /** Waits for a task of the tenant {@code default}. */
  public TaskStatus await(String id, Duration atMost) {
    return await(TaskRef.of(id), atMost);
  }

  /**
   * Gives a task as soon as it is final, or as it is when the time is up.
   *
   * @throws SchedulerException with status 404 if it is unknown
   */
  public TaskStatus await(TaskRef task, Duration atMost) {
    long beganNanos = System.nanoTime();
    Duration left = Forms.notNegative("atMost", atMost);
    while (true) {
      Duration wait = left.compareTo(LONGEST_HOLD) < 0 ? left : LONGEST_HOLD;
      TaskStatus status =
          status(
              call(
                  Request.held(
                      task.target("", Map.of("wait", Forms.duration("wait", wait))), wait)));
      left = atMost.minusNanos(System.nanoTime() - beganNanos);
      if (status.isFinal() || left.isNegative() || left.isZero()) {
        return status;
      }
    }
  }

  /** Sends a signal to a task of the tenant {@code default} that has no ordering key. */
  public void signal(String id, String name, @Nullable Object payload) {
    signal(TaskRef.of(id), name, payload);
  }

  /**
   * Sends a signal, which is kept if the task or its wait is yet to come. If no ordering key is
   * named, it is for the task that has none.
   */
  public void signal(TaskRef task, String name, @Nullable Object payload) {
    submit(task.signal(name).payload(payload).build());
  }

  /** Cancels a task of the tenant {@code default}. */
  public TaskStatus cancel(String id) {
    return cancel(TaskRef.of(id));
  }

  /**
   * Cancels a task. If the state that comes back is {@code running}, its worker has been told, and
   * the task ends cancelled unless it succeeds first.
   *
   * @throws SchedulerException with status 404 if it is unknown, or 409 if it ended otherwise
   */
  public TaskStatus cancel(TaskRef task) {
    return status(call(Request.of("DELETE", task.target(""))));
  }

  /** Retries a task of the tenant {@code default}. */
  public TaskStatus retry(String id) {
    return retry(TaskRef.of(id));
  }

  /**
   * Makes a waiting task due now, or starts a dead, cancelled or expired one over.
   *
   * @throws SchedulerException with status 404 if it is unknown, or 409 if it runs or succeeded
   */
  public TaskStatus retry(TaskRef task) {
    return status(call(Request.of("POST", task.target("/retry"))));
  }

  /**
   * As {@link #retry(TaskRef)}, but the task loses its steps and signals, and gets new children.
   */
  public TaskStatus retryAfresh(TaskRef task) {
    return status(call(Request.of("POST", task.target("/retry", Map.of("fresh", "true")))));
  }

  /** The default tenant's recurring schedules. */
  public Schedules schedules() {
    return schedules(Task.DEFAULT_NAME);
  }

  /** A tenant's recurring schedules. */
  public Schedules schedules(String tenant) {
    return new Schedules(this::call, Forms.name("tenant", tenant));
  }

  private static TaskStatus status(Reply reply) {
    requireOk(reply);
    return new TaskStatus(reply.text());
  }

  private static void requireOk(Reply reply) {
    if (!reply.ok()) {
      throw new SchedulerException(reply);
    }
  }

  private Reply call(Request request) {
    try {
      return transport.callPatiently(request, patience, true);
    } catch (NoAnswerException e) {
      throw new SchedulerException(0, e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SchedulerException(0, "interrupted while waiting for the service", e);
    }
  }

  /** Sets up a client. */
  public static final class Builder {
    private final List<String> urls;
    private @Nullable String token;
    private Duration patience = Duration.ofSeconds(30);

    private Builder(List<String> urls) {
      this.urls = urls;
    }

    /** The bearer token. By default, or with null, none is sent. */
    public Builder token(@Nullable String token) {
      this.token = token;
      return this;
    }

    /**
     * How long a request is repeated while the service is away. The default of 30 s outlasts the
     * loss of an instance; zero tries each instance once.
     */
    public Builder retryFor(Duration patience) {
      this.patience = Forms.notNegative("retryFor", patience);
      return this;
    }

    /** Makes the client. It connects at its first call. */
    public SchedulerClient build() {
      return new SchedulerClient(this);
    }
  }
}
