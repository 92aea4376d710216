package dev.scheduler.client.transport;

import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Task records that wait to be sent with {@code POST /v1/tasks}, in requests within its limits.
 *
 * <p>A proxy may have a lower limit than the service. When it refuses a request, the caller calls
 * {@link #shrink} and sends {@link #nextRequest} again. Later requests keep the smaller size.
 */
public final class RecordBatch {
  private static final int MAX_RECORDS = 10_000;

  /** A quarter of what the service takes, so that a slow link still sends it in time. */
  private static final int MAX_BYTES = 4 * 1024 * 1024;

  /** The service answers within 15 s even when Kafka is away. */
  private static final Duration TIMEOUT = Duration.ofSeconds(25);

  private final List<byte[]> records = new ArrayList<>();
  private int heldBytes;
  private int maxRequestBytes = MAX_BYTES;
  private int requestRecords;
  private int requestBytes;

  public boolean hasRoomFor(byte[] record) {
    return records.size() < MAX_RECORDS && heldBytes + record.length < maxRequestBytes;
  }

  public void add(byte[] record) {
    records.add(record);
    heldBytes += record.length + 1;
  }

  public int size() {
    return records.size();
  }

  /** The request that submits as many of the first records as fit, and at least one. */
  public Request nextRequest() {
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    requestRecords = 0;
    for (byte[] record : records) {
      if (requestRecords > 0 && lines.size() + record.length >= maxRequestBytes) {
        break;
      }
      lines.writeBytes(record);
      lines.write('\n');
      requestRecords++;
    }
    requestBytes = lines.size();
    return Request.batch("/v1/tasks", lines.toByteArray(), requestRecords, TIMEOUT);
  }

  /** How many records the last request holds. */
  public int requestRecords() {
    return requestRecords;
  }

  /** Halves the requests to come. Returns false if the last one held a single record. */
  public boolean shrink() {
    if (requestRecords <= 1) {
      return false;
    }
    maxRequestBytes = requestBytes / 2;
    return true;
  }

  /** Forgets the records of the last request, which the service has taken. */
  public void removeSent() {
    records.subList(0, requestRecords).clear();
    heldBytes -= requestBytes;
  }
}
