package dev.scheduler.server.handler;

import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.ResponseInfo;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow.Subscription;
import org.jspecify.annotations.Nullable;

/** Reads as much of a reply as a result can hold, and then hangs up. */
final class BoundedBody implements BodySubscriber<Output> {
  private final Output output = new Output();
  private final CompletableFuture<Output> done = new CompletableFuture<>();
  private final long announcedBytes;
  private @Nullable Subscription subscription;

  BoundedBody(ResponseInfo head) {
    announcedBytes = head.headers().firstValueAsLong("Content-Length").orElse(-1);
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    this.subscription = subscription;
    subscription.request(Long.MAX_VALUE);
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    for (ByteBuffer buffer : buffers) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.get(bytes);
      output.write(bytes, 0, bytes.length);
    }
    if (output.full()) {
      output.skipRest(announcedBytes);
      if (done.complete(output) && subscription != null) {
        subscription.cancel();
      }
    }
  }

  @Override
  public void onError(Throwable failure) {
    done.completeExceptionally(failure);
  }

  @Override
  public void onComplete() {
    done.complete(output);
  }

  @Override
  public CompletionStage<Output> getBody() {
    return done;
  }
}
