package dev.scheduler.server.http;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Limits;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;

/** Reads a request's body with no thread waiting for it. A failure is a {@link Problem}. */
final class Body implements Runnable {
  private final Request request;
  private final Duration limit;
  private final Consumer<ByteBuffer> sink;
  private final CompletableFuture<Void> done = new CompletableFuture<>();

  private Body(Request request, Duration limit, Consumer<ByteBuffer> sink) {
    this.request = request;
    this.limit = limit;
    this.sink = sink;
  }

  static CompletableFuture<byte[]> read(Request request, Duration limit, Admission.Ticket ticket) {
    if (request.getLength() > Limits.REQUEST_BYTES) {
      return failedFuture(tooLarge());
    }
    Buffer body =
        new Buffer(request.getLength() < 0 ? Limits.REQUEST_BYTES : (int) request.getLength());
    return pump(
            request,
            limit,
            part -> {
              if (body.size + part.remaining() > Limits.REQUEST_BYTES) {
                throw tooLarge();
              }
              ticket.hold(part.remaining());
              body.add(part);
            })
        .thenApply(done -> body.whole());
  }

  /**
   * Grows as the bytes arrive, so that a length that is only announced takes no room. It never
   * grows past that length, so its array is then the whole body, and need not be copied.
   */
  private static final class Buffer {
    private final int mostBytes;
    private byte[] bytes = new byte[0];
    private int size;

    Buffer(int mostBytes) {
      this.mostBytes = mostBytes;
    }

    void add(ByteBuffer part) {
      int needed = size + part.remaining();
      if (needed > bytes.length) {
        bytes = Arrays.copyOf(bytes, Math.max(needed, Math.min(2 * bytes.length, mostBytes)));
      }
      part.get(bytes, size, part.remaining());
      size = needed;
    }

    byte[] whole() {
      return size == bytes.length ? bytes : Arrays.copyOf(bytes, size);
    }
  }

  /** Reads what is left and keeps none of it. */
  static CompletableFuture<Void> skip(Request request, Duration limit) {
    return pump(request, limit, part -> {});
  }

  private static CompletableFuture<Void> pump(
      Request request, Duration limit, Consumer<ByteBuffer> sink) {
    Body body = new Body(request, limit, sink);
    body.run();
    return body.done;
  }

  @Override
  public void run() {
    try {
      while (!overdue()) {
        Content.Chunk chunk = request.read();
        if (chunk == null) {
          request.demand(this);
          return;
        }
        if (take(chunk)) {
          done.complete(null);
          return;
        }
      }
      throw tooSlow();
    } catch (RuntimeException e) {
      done.completeExceptionally(e);
    }
  }

  /** Passes a chunk to the sink, and returns whether it was the last one. */
  private boolean take(Content.Chunk chunk) {
    if (Content.Chunk.isFailure(chunk)) {
      throw chunk.getFailure() instanceof TimeoutException
          ? tooSlow()
          : Problem.badRequest("the body did not arrive whole");
    }
    try {
      sink.accept(chunk.getByteBuffer());
      return chunk.isLast();
    } finally {
      chunk.release();
    }
  }

  private boolean overdue() {
    return System.nanoTime() - request.getHeadersNanoTime() > limit.toNanos();
  }

  private Problem tooSlow() {
    return new Problem(
        503,
        "the body did not arrive within %s (client-timeout); send it faster, or in parts"
            .formatted(Durations.format(limit.toMillis())));
  }

  private static Problem tooLarge() {
    return new Problem(413, "the request is larger than 16 MiB; send it in parts");
  }
}
