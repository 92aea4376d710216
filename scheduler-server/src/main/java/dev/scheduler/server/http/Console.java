package dev.scheduler.server.http;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.bytes.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Serves the web console's files from the jar. */
final class Console {
  private static final List<String> FILES =
      List.of(
          "style.css",
          "icon.svg",
          "app.js",
          "api.js",
          "dom.js",
          "chart.js",
          "overview.js",
          "tasks.js",
          "failures.js",
          "pools.js",
          "schedules.js",
          "cluster.js");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

  private Console() {}

  static List<Route> routes() {
    return Stream.concat(
            Stream.of(route("/", "index.html")),
            FILES.stream().map(file -> route("/console/" + file, file)))
        .toList();
  }

  private static Route route(String path, String file) {
    try (InputStream in =
        requireNonNull(Console.class.getResourceAsStream("console/" + file), file)) {
      Reply reply =
          new Reply(
              200,
              TYPES.get(file.substring(file.indexOf('.') + 1)) + "; charset=utf-8",
              Bytes.wrap(in.readAllBytes()));
      return Route.of("GET", path, exchange -> completedFuture(reply));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
