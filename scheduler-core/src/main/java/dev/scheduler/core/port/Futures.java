package dev.scheduler.core.port;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;

/** Joins the futures of calls made side by side. */
public final class Futures {
  private Futures() {}

  public static CompletableFuture<Void> done() {
    return CompletableFuture.allOf();
  }

  public static CompletableFuture<Void> all(List<? extends CompletableFuture<?>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
  }

  /** Passes on the future's value, or the cause of its failure. */
  public static <T> void listen(
      CompletableFuture<T> future, Consumer<T> success, Consumer<Throwable> failure) {
    future
        .thenAccept(success)
        .exceptionally(
            error -> {
              failure.accept(cause(error));
              return null;
            });
  }

  public static void orElse(CompletableFuture<?> future, Consumer<Throwable> failure) {
    listen(future, value -> {}, failure);
  }

  public static <T> void relay(CompletableFuture<T> from, CompletableFuture<T> to) {
    listen(from, to::complete, to::completeExceptionally);
  }

  /** The failure itself, without the wrapper that a chain of futures adds. */
  public static Throwable cause(Throwable error) {
    return error instanceof CompletionException && error.getCause() != null
        ? error.getCause()
        : error;
  }

  /** Makes the call for each item at once, and gives the results in the items' order. */
  public static <T, R> CompletableFuture<List<R>> each(
      Collection<T> items, Function<T, CompletableFuture<R>> call) {
    List<CompletableFuture<R>> futures = items.stream().map(call).toList();
    return all(futures).thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
  }
}
