package dev.scheduler.client;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.scheduler.client.transport.RecordBatch;
import dev.scheduler.client.transport.Reply;
import dev.scheduler.client.transport.Request;
import dev.scheduler.client.transport.Transport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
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

  /** Filters see the tasks of one submit in lists of about this size. */
  private static final int CHUNK_BYTES = 4 * 1024 * 1024;

  private final Service service;

  /** The same service, for calls whose answers must know of what was submitted before. */
  private final Service caughtUp;

  private final @Nullable JsonCodec codec;
  private final List<SubmitFilter> filters;

  private SchedulerClient(Builder builder) {
    service =
        builder.standIn != null
            ? builder.standIn
            : Service.of(new Transport(builder.urls, builder.token, builder.tls), builder.patience);
    codec = builder.codec;
    filters = List.copyOf(builder.filters);
    caughtUp =
        request -> {
          filters.forEach(SubmitFilter::catchUp);
          return service.call(request);
        };
  }

  /** Begins a client of the instances at these URLs, such as {@code http://127.0.0.1:8080}. */
  public static Builder builder(String... urls) {
    return builder(List.of(urls));
  }

  /** Begins a client of the instances at these URLs. */
  public static Builder builder(List<String> urls) {
    return new Builder(List.copyOf(urls), null);
  }

  static Builder builder(Service standIn) {
    return new Builder(List.of(), standIn);
  }

  /** Schedules a task of a declared type. */
  public <P, R> Submitted<R> submit(TaskType<P, R> type, P payload) {
    return submit(type, payload, task -> {});
  }

  /** The same with more fields, as in {@code task -> task.id("welcome-7").delay(hour)}. */
  public <P, R> Submitted<R> submit(TaskType<P, R> type, P payload, Consumer<Task.Builder> fields) {
    Task.Builder builder = task(type, payload);
    fields.accept(builder);
    Task task = builder.build();
    submit(task);
    return new Submitted<>(this, type, task.ref());
  }

  /** Begins a task whose payload this client's codec writes, for a batch, a schedule or a flow. */
  public <P> Task.Builder task(TaskType<P, ?> type, P payload) {
    return type.task(payload, codec);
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
    List<Task> chunk = new ArrayList<>();
    long bytes = 0;
    for (Task task : tasks) {
      chunk.add(task);
      ids.add(task.id());
      bytes += task.bytes().length;
      if (bytes >= CHUNK_BYTES) {
        pass(0, List.copyOf(chunk), batch);
        chunk.clear();
        bytes = 0;
      }
    }
    if (!chunk.isEmpty()) {
      pass(0, List.copyOf(chunk), batch);
    }
    return ids;
  }

  /** Gives tasks to a filter, and after the last of those, to the service. */
  private void pass(int filter, List<Task> tasks, RecordBatch batch) {
    if (filter < filters.size()) {
      filters.get(filter).submit(tasks, passed -> pass(filter + 1, passed, batch));
      return;
    }
    for (Task task : inHandlersTrace(tasks)) {
      if (!batch.hasRoomFor(task.bytes())) {
        send(batch);
      }
      batch.add(task.bytes());
    }
    send(batch);
  }

  private void send(RecordBatch batch) {
    while (batch.size() > 0) {
      Reply reply = service.call(batch.nextRequest());
      if (!reply.bodyRefused() || !batch.shrink()) {
        Service.text(reply);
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
    return caughtUp
        .find(Request.of("GET", task.target("")))
        .map(reply -> new TaskStatus(reply, codec));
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
    long beganNanos = service.nanoTime();
    Duration left = Forms.notNegative("atMost", atMost);
    while (true) {
      Duration wait = left.compareTo(LONGEST_HOLD) < 0 ? left : LONGEST_HOLD;
      TaskStatus status =
          status(Request.held(task.target("", Map.of("wait", Forms.duration("wait", wait))), wait));
      left = atMost.minusNanos(service.nanoTime() - beganNanos);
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
    submit(task.signal(name).payloadJson(Json.text(payload, codec)).build());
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
    return status(Request.of("DELETE", task.target("")));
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
    return status(Request.of("POST", task.target("/retry")));
  }

  /**
   * As {@link #retry(TaskRef)}, but the task loses its steps and signals, and gets new children.
   */
  public TaskStatus retryAfresh(TaskRef task) {
    return status(Request.of("POST", task.target("/retry", Map.of("fresh", "true"))));
  }

  /** The tasks that a filter selects, to list, cancel or retry them. */
  public Tasks tasks(TaskFilter filter) {
    return new Tasks(caughtUp, filter, codec);
  }

  public Pools pools() {
    return new Pools(service);
  }

  public Tenants tenants() {
    return new Tenants(service);
  }

  /** The default tenant's recurring schedules. */
  public Schedules schedules() {
    return schedules(Task.DEFAULT_NAME);
  }

  /** A tenant's recurring schedules. */
  public Schedules schedules(String tenant) {
    return new Schedules(service, Forms.name("tenant", tenant));
  }

  private TaskStatus status(Request request) {
    return new TaskStatus(caughtUp.text(request), codec);
  }

  /** A task that a handler submits joins the trace of that handler's task. */
  static List<Task> inHandlersTrace(List<Task> tasks) {
    Optional<String> trace =
        Optional.ofNullable(Attempt.CURRENT.get()).flatMap(Attempt::traceparent);
    return trace.isEmpty() ? tasks : tasks.stream().map(task -> task.inTrace(trace.get())).toList();
  }

  /** Sets up a client. */
  public static final class Builder {
    private final List<String> urls;
    private @Nullable String token;
    private Duration patience = Duration.ofSeconds(30);

    private final @Nullable Service standIn;
    private final List<SubmitFilter> filters = new ArrayList<>();
    private @Nullable JsonCodec codec;
    private @Nullable SSLContext tls;

    private Builder(List<String> urls, @Nullable Service standIn) {
      this.urls = urls;
      this.standIn = standIn;
    }

    /** Writes the payloads of declared types and of signals, and reads results. */
    public Builder mapper(ObjectMapper mapper) {
      return codec(JsonCodec.of(mapper));
    }

    /** The same with another library. */
    public Builder codec(JsonCodec codec) {
      this.codec = codec;
      return this;
    }

    /** Whom to trust over HTTPS. By default, or with null, the JVM's own settings hold. */
    public Builder tls(@Nullable SSLContext tls) {
      this.tls = tls;
      return this;
    }

    /** Has each submit pass a filter, after those that were given before. */
    public Builder filter(SubmitFilter filter) {
      filters.add(filter);
      return this;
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
