package dev.scheduler.client;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.scheduler.client.transport.Transport;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Fetches the tasks of one pool, runs their handlers and reports the results.
 *
 * <pre>{@code
 * Worker.builder("http://127.0.0.1:8080")
 *     .slots(16)
 *     .handle("greet", attempt -> "Hello, " + attempt.payload(String.class))
 *     .start()
 *     .await();
 * }</pre>
 *
 * <p>It keeps working while the service is away, and reports when that is back. It ends when it is
 * closed, when the process gets SIGTERM, or when the service retires it. In each case it first
 * drains: it takes no new tasks, and finishes and reports those that it holds.
 */
public final class Worker implements AutoCloseable {
  /** How a worker is, for a health check. */
  public enum State {
    /** The service has not answered yet. */
    STARTING,
    WORKING,
    /** The service has not answered for a whole lease. The worker keeps trying. */
    CUT_OFF,
    /** It takes no more tasks, and finishes those that it holds. */
    DRAINING,
    /** It was closed or retired. */
    ENDED,
    /** It has ended or is ending, for the cause in {@link #failure}. */
    FAILED
  }

  private final String name;
  private final WorkerLifecycle lifecycle;

  private Worker(WorkerSettings settings) {
    this.name = settings.name();
    this.lifecycle = new WorkerLifecycle(settings);
  }

  /** Begins a worker of the instances at these URLs. It moves to the next when one fails. */
  public static Builder builder(String... urls) {
    return builder(List.of(urls));
  }

  /** Begins a worker of the instances at these URLs. */
  public static Builder builder(List<String> urls) {
    return new Builder(List.copyOf(urls));
  }

  /** Its name in the roster and in tasks' histories. */
  public String name() {
    return name;
  }

  public State state() {
    return lifecycle.state();
  }

  /** Why it cannot go on, as when the service has refused its token. */
  public Optional<Throwable> failure() {
    return lifecycle.failure();
  }

  /** Begins the drain that {@link #close} waits for, so that several workers can drain at once. */
  public void drain() {
    lifecycle.drain();
  }

  /**
   * Waits until the worker has ended.
   *
   * @throws SchedulerException if the service refused its first poll, as for a wrong token
   */
  public void await() throws InterruptedException {
    try {
      lifecycle.ended().get();
    } catch (ExecutionException e) {
      Throwable cause = e.getCause();
      if (cause instanceof SchedulerException refused) {
        throw new SchedulerException(refused.status(), refused.getMessage(), refused);
      }
      throw new IllegalStateException("the worker failed: " + cause, e);
    }
  }

  /**
   * Drains the worker and waits for its end. If the service is away, results that it has not taken
   * 30 s after the last handler ended are given up. Called by a handler, this does not wait.
   */
  @Override
  public void close() {
    lifecycle.drain();
    if (!lifecycle.onHandlerThread()) {
      lifecycle.ended().exceptionally(alreadyLogged -> null).join();
    }
  }

  private void start(boolean drainOnShutdown) {
    if (drainOnShutdown) {
      Thread hook = new Thread(this::close, "scheduler-shutdown");
      Runtime.getRuntime().addShutdownHook(hook);
      var unused = lifecycle.ended().whenComplete((nothing, failure) -> removeHook(hook));
    }
    lifecycle.start();
  }

  private static void removeHook(Thread hook) {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      // The hook is what ended this worker.
    }
  }

  /** Sets up a worker. A value that the service would refuse throws at once. */
  public static final class Builder {
    private static final int MAX_HOST_CHARS = 64;

    /**
     * Ends a made name. It starts at random, since a restarted container has the same host and
     * process id. It then counts, so that no two workers of one process can draw the same name.
     */
    private static final AtomicInteger NAME_SUFFIX =
        new AtomicInteger(ThreadLocalRandom.current().nextInt());

    private final List<String> urls;
    private final Map<String, Handler> handlers = new HashMap<>();
    private @Nullable Handler otherTypes;
    private @Nullable String token;
    private @Nullable String name;
    private final Set<String> pools = new TreeSet<>();
    private @Nullable String pool;
    private @Nullable SSLContext tls;
    private int slots = 1;
    private ResultListener listener = (attempt, result, accepted) -> {};
    private @Nullable JsonCodec codec;
    private boolean stopWhenCutOff;
    private boolean drainOnShutdown = true;
    private @Nullable Duration drainTimeout;

    private Builder(List<String> urls) {
      this.urls = urls;
    }

    /** Handles the tasks of one type. Types with no handler wait for other workers. */
    public Builder handle(String type, Handler handler) {
      if (handlers.putIfAbsent(Forms.text("type", type), handler) != null) {
        throw new IllegalArgumentException("the type " + type + " already has a handler");
      }
      return this;
    }

    /** Handles the tasks of declared types. If they name a pool, the worker serves that. */
    public Builder handle(TaskType<?, ?>... types) {
      for (TaskType<?, ?> type : types) {
        handle(type.name(), type.handler());
        type.pool().ifPresent(pools::add);
      }
      return this;
    }

    /** Handles every type that has no handler of its own, so the worker takes all of its pool. */
    public Builder handleAny(Handler handler) {
      this.otherTypes = handler;
      return this;
    }

    /** The pool to serve. The default is {@code default}. */
    public Builder pool(String pool) {
      this.pool = Forms.name("pool", pool);
      return this;
    }

    /**
     * How many attempts it holds at once, by default 1. A slot is taken until its result is stored,
     * so short tasks want many. Threads are made only as slow handlers need them.
     */
    public Builder slots(int slots) {
      if (slots < 1) {
        throw new IllegalArgumentException("slots must be at least 1");
      }
      this.slots = slots;
      return this;
    }

    /** A name that no other live worker has. The default is made of the host and process id. */
    public Builder name(String name) {
      this.name = Forms.name("name", name);
      return this;
    }

    /** The bearer token. By default, or with null, none is sent. */
    public Builder token(@Nullable String token) {
      this.token = token;
      return this;
    }

    /** Reads payloads and writes results. The default one ignores fields that it does not know. */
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

    /** Tells the listener of each result that the service has answered. */
    public Builder onResult(ResultListener listener) {
      this.listener = listener;
      return this;
    }

    /**
     * Whether to interrupt handlers and hand their tasks back once the service has been silent for
     * three quarters of the lease. Then no task runs twice at once, provided that handlers stop in
     * the last quarter; but an outage of the service restarts work. The default is false.
     */
    public Builder stopWhenCutOff(boolean stopWhenCutOff) {
      this.stopWhenCutOff = stopWhenCutOff;
      return this;
    }

    /**
     * How long a drain lets handlers run before it interrupts them and hands their tasks back. By
     * default there is no limit. Set it below the time that your platform allows after SIGTERM.
     */
    public Builder drainTimeout(Duration drainTimeout) {
      this.drainTimeout = Forms.notNegative("drainTimeout", drainTimeout);
      return this;
    }

    /**
     * Whether a shutdown hook drains the worker, as it does by default. The hook waits for the
     * handlers, so they must not call {@link System#exit}. Turn it off if your framework closes the
     * worker before the things that its handlers use.
     */
    public Builder drainOnShutdown(boolean drainOnShutdown) {
      this.drainOnShutdown = drainOnShutdown;
      return this;
    }

    /** Starts the worker, which keeps the process alive until it ends. */
    public Worker start() {
      if (handlers.isEmpty() && otherTypes == null) {
        throw new IllegalStateException("a worker needs a handler");
      }
      Set<String> named = new TreeSet<>(pools);
      if (pool != null) {
        named.add(pool);
      }
      if (named.size() > 1) {
        throw new IllegalStateException(
            "a worker serves one pool, but it and its types name "
                + named
                + "; start a worker for each");
      }
      Worker worker =
          new Worker(
              new WorkerSettings(
                  new Transport(urls, token, tls),
                  name == null ? uniqueName() : name,
                  named.stream().findAny().orElse(Task.DEFAULT_NAME),
                  slots,
                  Map.copyOf(handlers),
                  otherTypes,
                  listener,
                  codec,
                  stopWhenCutOff,
                  drainTimeout));
      worker.start(drainOnShutdown);
      return worker;
    }

    static String uniqueName() {
      String host;
      try {
        host = InetAddress.getLocalHost().getHostName().replaceAll("[^A-Za-z0-9_-].*", "");
      } catch (UnknownHostException e) {
        host = "worker";
      }
      return "%s-%s-%06x"
          .formatted(
              host.substring(0, Math.min(host.length(), MAX_HOST_CHARS)),
              Long.toString(ProcessHandle.current().pid()),
              NAME_SUFFIX.getAndIncrement() & 0xFFFFFF);
    }
  }
}
