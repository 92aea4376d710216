package dev.scheduler.server.http;

import dev.scheduler.server.access.Need;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * One method on one path.
 *
 * @param path a segment written as {@code {name}} matches any
 * @param parameters the names that its query may have
 */
public record Route(
    Need need,
    String method,
    String path,
    List<String> parameters,
    Function<Exchange, CompletableFuture<Reply>> handler) {
  static Route of(
      Need need, String method, String path, Function<Exchange, CompletableFuture<Reply>> handler) {
    return new Route(need, method, path, List.of(), handler);
  }
}
