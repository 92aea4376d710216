package dev.scheduler.server.http;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the route of a method and a path. It does not change. */
final class RouteTable {
  /** A route, and what its path's variables stand for, still encoded. */
  record Match(Route route, Map<String, String> variables) {}

  private record Entry(Route route, List<String> segments) {}

  private final List<Entry> entries;

  RouteTable(Stream<Route> routes) {
    entries = routes.map(route -> new Entry(route, segments(route.path()))).toList();
  }

  /** The routes of a path, whatever their method. */
  List<Match> find(String path) {
    // Split before decoding, since an id may hold a slash.
    List<String> segments = segments(path);
    List<Match> found = new ArrayList<>();
    for (Entry entry : entries) {
      Map<String, String> variables = match(entry.segments(), segments);
      if (variables != null) {
        found.add(new Match(entry.route(), variables));
      }
    }
    return found;
  }

  List<Route> routes() {
    return entries.stream().map(Entry::route).toList();
  }

  private static List<String> segments(String path) {
    return List.of(
        (path.endsWith("/") ? path.substring(0, path.length() - 1) : path).split("/", -1));
  }

  private static @Nullable Map<String, String> match(List<String> pattern, List<String> segments) {
    if (pattern.size() != segments.size()) {
      return null;
    }
    Map<String, String> variables = new HashMap<>();
    for (int i = 0; i < segments.size(); i++) {
      String expected = pattern.get(i);
      if (expected.startsWith("{")) {
        variables.put(expected.substring(1, expected.length() - 1), segments.get(i));
      } else if (!expected.equals(segments.get(i))) {
        return null;
      }
    }
    return variables;
  }
}
