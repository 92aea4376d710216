package dev.scheduler.client;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.scheduler.client.transport.Reply;
import dev.scheduler.client.transport.Request;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports results until each is answered: at once when idle, and in batches that gather while a
 * request is in flight. The worker's slots bound how many wait here.
 */
final class ResultSender implements Runnable {
  private static final Logger log = LoggerFactory.getLogger(Worker.class);

  private static final int MAX_RESULTS = 5_000;
  private static final int MAX_BYTES = 4 * 1024 * 1024;
  private static final int FIXED_BYTES_PER_RESULT = 128;
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** How long the first result of a batch of short tasks waits for the rest to join it. */
  private static final long LINGER_NANOS = 1_000_000;

  private static final long RESEND_NANOS = 200_000_000;
  private static final long STALLED_NANOS = 250_000_000;
  private static final long LONGEST_REST_NANOS = 1_000_000_000;
  private static final int MAX_OVERTAKERS = 3;

  private final WorkerSettings settings;
  private final Outage outage = new Outage("Reporting results");
  private final Semaphore overtakers = new Semaphore(MAX_OVERTAKERS);
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition wake = lock.newCondition();
  private final Deque<Execution> pending = new ArrayDeque<>();
  private final List<Execution> deferred = new ArrayList<>();
  private boolean moreComing;
  private boolean sending;
  private boolean closed;
  private long lastSentNanos = System.nanoTime();
  private long resendAtNanos;

  /** How long a request takes. One long wait moves it little. */
  private volatile long usualNanos;

  ResultSender(WorkerSettings settings) {
    this.settings = settings;
  }

  /** Queues a finished attempt. {@code more} says that others were about to run behind it. */
  void add(Execution finished, boolean more) {
    lock.lock();
    try {
      pending.add(finished);
      moreComing = more;
      if (pending.size() == 1 || !more) {
        wake.signal();
      }
    } finally {
      lock.unlock();
    }
  }

  /**
   * Resends what is due, and gets results past a request that waits on a moving partition. Gives
   * the milliseconds until it may be needed again.
   */
  long tick() {
    lock.lock();
    try {
      long now = System.nanoTime();
      if (!deferred.isEmpty() && now - resendAtNanos >= 0) {
        pending.addAll(deferred);
        deferred.clear();
        wake.signal();
      }
      // A service that is slow for all requests would only be slowed further by more of them.
      long patienceNanos = Math.max(STALLED_NANOS, 3 * usualNanos);
      long leftNanos = sending ? lastSentNanos + patienceNanos - now : patienceNanos;
      if (leftNanos < 0 && !pending.isEmpty() && overtakers.tryAcquire()) {
        List<Execution> batch = takeBatch();
        Threads.daemon("scheduler-results-overtaking", () -> overtake(batch));
      }
      return deferred.isEmpty()
          ? (leftNanos < 0 ? patienceNanos / 4 : Math.min(leftNanos, LONGEST_REST_NANOS))
              / 1_000_000
          : 0;
    } finally {
      lock.unlock();
    }
  }

  void close() {
    lock.lock();
    try {
      closed = true;
      wake.signal();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void run() {
    try {
      for (List<Execution> batch = awaitBatch(); !batch.isEmpty(); batch = awaitBatch()) {
        long began = System.nanoTime();
        send(batch);
        long usual = usualNanos;
        usualNanos =
            usual + (Math.min(System.nanoTime() - began, usual + STALLED_NANOS) - usual) / 4;
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException("the thread that reports results was interrupted", e);
    }
  }

  private void overtake(List<Execution> batch) {
    try {
      send(batch);
    } finally {
      overtakers.release();
    }
  }

  /** Gives an empty batch only when closed. */
  private List<Execution> awaitBatch() throws InterruptedException {
    lock.lock();
    try {
      sending = false;
      while (pending.isEmpty() && !closed) {
        wake.await();
      }
      for (long left = LINGER_NANOS; moreComing && left > 0; ) {
        left = wake.awaitNanos(left);
      }
      sending = true;
      return closed ? List.of() : takeBatch();
    } finally {
      lock.unlock();
    }
  }

  private List<Execution> takeBatch() {
    List<Execution> batch = new ArrayList<>(Math.min(pending.size(), MAX_RESULTS));
    int bytes = 0;
    while (!pending.isEmpty() && batch.size() < MAX_RESULTS && bytes < MAX_BYTES) {
      Execution next = pending.remove();
      batch.add(next);
      bytes += FIXED_BYTES_PER_RESULT + next.attempt().token().length() + next.result().maxBytes();
    }
    lastSentNanos = System.nanoTime();
    return batch;
  }

  private void send(List<Execution> batch) {
    Map<String, Execution> unanswered = new HashMap<>(batch.size() * 2);
    batch.forEach(execution -> unanswered.put(execution.attempt().token(), execution));
    try {
      Reply reply = settings.transport().call(Request.post("/v1/results", body(batch), TIMEOUT));
      if (reply.ok()) {
        readStatuses(reply.body(), unanswered);
        outage.ended();
      } else {
        outage.failed(reply.detail());
        if (reply.status() == 400 || reply.status() == 413) {
          // Only a handler's value can be at fault, and the outcomes matter more than the values.
          batch.forEach(execution -> execution.finish(execution.result().withoutValue()));
        }
      }
    } catch (IOException e) {
      outage.failed(e.getMessage());
    }
    if (!unanswered.isEmpty()) {
      defer(unanswered);
    }
  }

  private void defer(Map<String, Execution> unanswered) {
    lock.lock();
    try {
      if (deferred.isEmpty()) {
        resendAtNanos = System.nanoTime() + RESEND_NANOS;
      }
      deferred.addAll(unanswered.values());
    } finally {
      lock.unlock();
    }
  }

  private static byte[] body(List<Execution> batch) {
    return Json.object(
        json -> {
          json.writeArrayFieldStart("results");
          for (Execution execution : batch) {
            json.writeStartObject();
            json.writeStringField("token", execution.attempt().token());
            execution.result().writeFields(json);
            json.writeEndObject();
          }
          json.writeEndArray();
        });
  }

  private void readStatuses(byte[] body, Map<String, Execution> unanswered) throws IOException {
    try (JsonParser parser = Json.FACTORY.createParser(body)) {
      parser.nextToken();
      for (String field; (field = parser.nextFieldName()) != null; parser.skipChildren()) {
        if (parser.nextToken() == JsonToken.START_ARRAY && field.equals("results")) {
          while (parser.nextToken() == JsonToken.START_OBJECT) {
            readStatus(parser, unanswered);
          }
        }
      }
    }
  }

  private void readStatus(JsonParser parser, Map<String, Execution> unanswered) throws IOException {
    String token = "";
    String status = "unavailable";
    for (String field; (field = parser.nextFieldName()) != null; parser.skipChildren()) {
      parser.nextToken();
      if (field.equals("token")) {
        token = parser.getText();
      } else if (field.equals("status")) {
        status = parser.getText();
      }
    }
    Execution execution = status.equals("unavailable") ? null : unanswered.remove(token);
    if (execution == null) {
      return;
    }
    try {
      settings
          .listener()
          .answered(execution.attempt(), execution.result(), status.equals("accepted"));
    } catch (RuntimeException | AssertionError e) {
      log.warn("The result listener failed on {}", execution.attempt(), e);
    }
    // After the listener, so that it has heard of every result when close() returns.
    execution.markAnswered();
  }
}
