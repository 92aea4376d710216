package dev.scheduler.server.http;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.server.access.Need;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Serves the web console's files and the description of the API from the jar. */
final class StaticFiles {
  private static final List<String> CONSOLE =
      List.of(
          "style.css",
          "icon.svg",
          "theme.js",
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
          "html",
          "text/html",
          "css",
          "text/css",
          "js",
          "text/javascript",
          "svg",
          "image/svg+xml",
          "json",
          "application/json");

  private StaticFiles() {}

  static List<Route> routes() {
    return Stream.concat(
            Stream.of(
                route(Need.NOTHING, "/", "console/index.html"),
                route(Need.OBSERVE, "/openapi.json", "openapi.json")),
            CONSOLE.stream()
                .map(file -> route(Need.NOTHING, "/console/" + file, "console/" + file)))
        .toList();
  }

  private static Route route(Need need, String path, String file) {
    try (InputStream in = requireNonNull(StaticFiles.class.getResourceAsStream(file), file)) {
      Reply reply =
          new Reply(
              200,
              TYPES.get(file.substring(file.indexOf('.') + 1)) + "; charset=utf-8",
              Bytes.wrap(in.readAllBytes()));
      return Route.of(need, "GET", path, exchange -> completedFuture(reply));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
