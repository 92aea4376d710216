package dev.scheduler.client;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.scheduler.client.transport.Reply;
import dev.scheduler.client.transport.Request;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one poll open, which fetches a worker's tasks and is its heartbeat. */
final class PollLoop implements Runnable {
  private static final Logger log = LoggerFactory.getLogger(Worker.class);

  private static final long MAX_WAIT_MILLIS = 5_000;
  private static final long MIN_GRACE_MILLIS = 2_000;
  private static final long MAX_GRACE_MILLIS = 10_000;
  private static final long IDLE_PACE_MILLIS = 10;

  private static final long LONGEST_AHEAD_NANOS = 50_000_000;
  private static final Result NO_SLOT =
      Result.unfinished(
          Outcome.RELEASED, "the worker took it ahead, and no slot came free in time");
  private static final Result CANCELLED =
      Result.unfinished(Outcome.FAILED, "stopped at the service's request");
  private static final Result DRAINING =
      Result.unfinished(Outcome.RELEASED, "the worker is shutting down");
  private static final Result CUT_OFF =
      Result.unfinished(Outcome.RELEASED, "the worker was cut off from the service");
  private static final Result UNLISTABLE =
      Result.unfinished(Outcome.RELEASED, "a proxy refuses polls that list so many attempts");

  private final WorkerSettings settings;
  private final HeldAttempts held;
  private final HandlerThreads handlers;
  private final ResultSender results;
  private final String target;
  private final Tempo tempo;
  private final Runnable onTakingAhead;
  private final Outage outage = new Outage("Polling");

  /**
   * It starts from the clock, so that the polls of a process which restarts under its old name are
   * not refused as outdated.
   */
  private long sequence = System.currentTimeMillis() * 1_000;

  /** The worker's slots, or fewer once a proxy has refused a poll for its size. */
  private int usableSlots;

  /** How many attempts the last poll listed. */
  private int listed;

  /** Whether a proxy has refused a poll for its size. */
  private boolean cramped;

  /**
   * Whether the last poll asked for tasks ahead, or listed more than there are slots after one did.
   */
  private volatile boolean takingAhead;

  private boolean everTookAhead;

  private String leaseText = "";
  private volatile long leaseMillis = 20_000;

  /** When the last answered poll was sent. The service's lease cannot have begun earlier. */
  private volatile long heardNanos = System.nanoTime();

  private volatile boolean registered;
  private volatile boolean askingForWork;
  private volatile boolean draining;
  private volatile boolean left;

  PollLoop(
      WorkerSettings settings,
      HeldAttempts held,
      HandlerThreads handlers,
      ResultSender results,
      Tempo tempo,
      Runnable onTakingAhead) {
    this.tempo = tempo;
    this.onTakingAhead = onTakingAhead;
    this.settings = settings;
    this.held = held;
    this.handlers = handlers;
    this.results = results;
    this.usableSlots = settings.slots();
    this.target = "/v1/pools/" + Request.segment(settings.pool()) + "/poll";
  }

  /**
   * Polls until the worker has left.
   *
   * @throws SchedulerException if the service refuses the worker from the start
   */
  @Override
  public void run() {
    try {
      int failures = 0;
      int hasty = 0;
      while (!left) {
        long began = System.nanoTime();
        try {
          boolean gotTasks = pollForWork();
          failures = 0;
          // A service that does not hold polls, as for a retired worker, must not make this spin.
          boolean quick = System.nanoTime() - began < IDLE_PACE_MILLIS * 1_000_000;
          hasty = quick && !gotTasks ? Math.min(hasty + 1, 3) : 0;
          if (hasty == 3) {
            Thread.sleep(IDLE_PACE_MILLIS);
          }
        } catch (IOException e) {
          tempo.pollFailed();
          if (!left) {
            outage.failed(e.getMessage());
            settings.transport().pauseAfter(++failures);
          }
        }
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException("the thread that polls was interrupted", e);
    }
  }

  /** Asks for no more work, from the next poll on. */
  synchronized void drain() {
    draining = true;
  }

  boolean draining() {
    return draining;
  }

  boolean registered() {
    return registered;
  }

  /** Whether the service has not answered for a whole lease. */
  boolean unheard() {
    return unheardMillis() > leaseMillis;
  }

  /** Whether a poll that offered slots is still open, and so may yet bring tasks. */
  boolean askingForWork() {
    return askingForWork;
  }

  /** Ends the open poll with a newer one. Dropping its connection could lose a reply with tasks. */
  void endOpenPoll() {
    try {
      exchange(request(0, 0, false));
    } catch (IOException | SchedulerException e) {
      log.debug("The open poll is left to end by itself", e);
    }
  }

  /** Says goodbye. If that is lost, the service notices at the end of the lease. */
  void leave() {
    Request goodbye;
    synchronized (this) {
      left = true;
      goodbye = request(0, 0, true);
    }
    try {
      if (registered) {
        settings.transport().callPatiently(goodbye, Duration.ZERO, false);
      }
    } catch (IOException e) {
      log.info("Could not say goodbye: {}", e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Releases the tasks that were taken ahead and have waited too long, so that other workers get
   * them. Returns whether more may come to that.
   */
  boolean handBackOverdue() {
    long nowNanos = System.nanoTime();
    List<Execution> stuck =
        takingAhead ? handlers.takeStuck(nowNanos - LONGEST_AHEAD_NANOS) : List.of();
    if (!stuck.isEmpty()) {
      tempo.overreached(nowNanos);
      // The open poll still asks for tasks ahead, and would bring these back.
      Threads.lend(
          () -> {
            endOpenPoll();
            stuck.forEach(
                execution -> {
                  execution.finish(NO_SLOT);
                  results.add(execution, false);
                });
          });
    }
    return takingAhead;
  }

  void stopAttemptsIfCutOff() {
    if (cutOff() && held.anyUnfinished()) {
      held.stopAll(CUT_OFF);
    }
  }

  /** The last quarter of the lease is the handlers' time to stop in. */
  private boolean cutOff() {
    return settings.stopWhenCutOff() && unheardMillis() > leaseMillis / 4 * 3;
  }

  private long unheardMillis() {
    return (System.nanoTime() - heardNanos) / 1_000_000;
  }

  private boolean pollForWork() throws IOException {
    Request request;
    synchronized (this) {
      if (left) {
        return false;
      }
      askingForWork = !draining;
      // The first poll learns the lease. Later, two whole waits must fit well before the cut-off.
      long waitMillis = registered ? Math.min(MAX_WAIT_MILLIS, leaseMillis / 5) : 0;
      request = request(draining ? 0 : usableSlots, waitMillis, false);
    }
    try {
      return exchange(request);
    } finally {
      askingForWork = false;
    }
  }

  private boolean exchange(Request request) throws IOException {
    long sentNanos = System.nanoTime();
    Reply reply = settings.transport().call(request);
    if (reply.ok()) {
      PollReply parsed =
          PollReply.parse(
              reply.body(), settings.codec(), new ServiceFlowCalls(settings.transport()));
      obey(parsed, sentNanos);
      return !parsed.tasks().isEmpty();
    }
    if (reply.status() == 409 && (draining || takingAhead)) {
      return false; // A poll that was sent to end this one has overtaken it.
    }
    // A wrong token or URL shows at once. A later refusal may be one instance in mid-upgrade.
    if (!registered && reply.status() < 500 && reply.status() != 409 && !reply.tryAgain()) {
      throw new SchedulerException(reply);
    }
    if (reply.status() == 413) {
      holdFewerAttempts();
    }
    throw new IOException(reply.detail());
  }

  /**
   * A poll must list every attempt, so it cannot be split. The worker takes fewer from now on. If
   * too few end by themselves within half the lease, it hands the newest back, because it would
   * otherwise lose them all while they still run.
   */
  private synchronized void holdFewerAttempts() {
    cramped = true;
    if (listed < 2) {
      return;
    }
    // A longer list holds attempts that were taken before the slots were last lowered.
    if (listed <= usableSlots) {
      usableSlots = listed / 2;
      log.warn(
          "A proxy refused a poll that listed {} attempts, so worker {} uses only {} slots until it"
              + " restarts; raise the proxy's limit on a request's size",
          listed,
          settings.name(),
          usableSlots);
    }
    if (unheardMillis() > leaseMillis / 2) {
      held.stopNewest(usableSlots, UNLISTABLE);
    }
  }

  private synchronized void obey(PollReply reply, long sentNanos) {
    if (!reply.lease().equals(leaseText)) {
      leaseText = reply.lease();
      leaseMillis =
          Forms.parseDuration(leaseText)
              .map(Duration::toMillis)
              .filter(millis -> millis > 0)
              .orElse(leaseMillis);
    }
    if (sentNanos - heardNanos > 0) {
      heardNanos = sentNanos;
    }
    outage.ended();
    if (!registered) {
      registered = true;
      log.info(
          "Worker {} serves the pool {} with {} slots",
          settings.name(),
          settings.pool(),
          settings.slots());
    }
    tempo.heard(reply, System.nanoTime());
    List<Execution> admitted = held.admit(reply.tasks());
    held.stop(reply.cancel(), CANCELLED);
    if (draining || cutOff()) {
      for (Execution execution : admitted) {
        execution.finish(draining ? DRAINING : CUT_OFF);
        results.add(execution, false);
      }
    } else {
      handlers.start(admitted);
    }
    if (reply.retire() && !draining) {
      log.info("The service has retired worker {}", settings.name());
      draining = true;
    }
  }

  private synchronized Request request(int slots, long waitMillis, boolean leaving) {
    long number = ++sequence;
    List<String> running = held.tokensForPoll();
    listed = running.size();
    int wanted = tempo.ahead(listed, System.nanoTime());
    int ahead = slots == 0 || cramped ? 0 : wanted;
    boolean wasTakingAhead = takingAhead;
    takingAhead = ahead > 0 || (everTookAhead && listed > settings.slots());
    everTookAhead |= takingAhead;
    if (takingAhead && !wasTakingAhead) {
      onTakingAhead.run();
    }
    byte[] body =
        Json.object(
            json -> {
              json.writeStringField("worker", settings.name());
              json.writeNumberField("slots", slots);
              if (ahead > 0) {
                json.writeNumberField("ahead", ahead);
              }
              json.writeStringField("wait", waitMillis + "ms");
              json.writeNumberField("sequence", number);
              if (settings.otherTypes() == null) {
                writeStrings(json, "types", settings.handlers().keySet());
              }
              writeStrings(json, "running", running);
              if (leaving) {
                json.writeBooleanField("leaving", true);
              }
            });
    // Short enough to get from a frozen instance to another within the lease.
    long graceMillis = Math.max(MIN_GRACE_MILLIS, Math.min(MAX_GRACE_MILLIS, leaseMillis / 4));
    return Request.post(target, body, Duration.ofMillis(waitMillis + graceMillis));
  }

  private static void writeStrings(JsonGenerator json, String field, Collection<String> values)
      throws IOException {
    json.writeArrayFieldStart(field);
    for (String value : values) {
      json.writeString(value);
    }
    json.writeEndArray();
  }
}
