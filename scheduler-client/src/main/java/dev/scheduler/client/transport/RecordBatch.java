package dev.scheduler.client.transport;

import java.io.ByteArrayOutputStream;
import java.time.Duration;

/** Task records gathered into the body of one {@code POST /v1/tasks}, within its limits. */
public final class RecordBatch {
  private static final int MAX_RECORDS = 10_000;

  /** A quarter of what the service takes, so that a slow link still sends it in time. */
  private static final int MAX_BYTES = 4 * 1024 * 1024;

  /** The service answers within 15 s even when Kafka is away. */
  private static final Duration TIMEOUT = Duration.ofSeconds(25);

  private final ByteArrayOutputStream lines = new ByteArrayOutputStream();
  private int size;

  public boolean hasRoomFor(byte[] record) {
    return size < MAX_RECORDS && lines.size() + record.length < MAX_BYTES;
  }

  public void add(byte[] record) {
    lines.writeBytes(record);
    lines.write('\n');
    size++;
  }

  public int size() {
    return size;
  }

  /** Gives the request that submits the records, and empties this batch. */
  public Request take() {
    Request request = Request.post("/v1/tasks", lines.toByteArray(), TIMEOUT);
    lines.reset();
    size = 0;
    return request;
  }
}
