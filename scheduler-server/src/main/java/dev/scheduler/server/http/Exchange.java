package dev.scheduler.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.scheduler.core.record.Limits;
import dev.scheduler.core.record.Names;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.Fields;
import org.jspecify.annotations.Nullable;

/** A request, as a route sees it. */
public final class Exchange {
  private final Request request;
  private final Map<String, String> path;
  private final Map<String, String> query = new HashMap<>();

  Exchange(Request request, Map<String, String> path, List<String> parameters) {
    this.request = request;
    this.path = path;
    for (Fields.Field field : Request.extractQueryParameters(request, UTF_8)) {
      String name = Spelling.of("parameter", field.getName(), parameters);
      if (query.containsKey(name) || (field.getValues().size() > 1 && !name.equals("state"))) {
        throw Problem.badRequest("parameter " + name + " is given twice");
      }
      query.put(name, String.join(",", field.getValues()));
    }
  }

  String path(String name) {
    return requireNonNull(path.get(name));
  }

  String pool() {
    return Problem.checking("pool", () -> Names.checkName("pool", path("pool")));
  }

  Map<String, String> query() {
    return query;
  }

  /** Whether a parameter is true. Its bare name counts as true. */
  boolean flag(String name) {
    String value = query.getOrDefault(name, "false");
    return switch (value.toLowerCase(Locale.ROOT)) {
      case "", "true", "1" -> true;
      case "false", "0" -> false;
      default ->
          throw Problem.badRequest(name + " must be true or false, not " + Names.quote(value));
    };
  }

  /** Who is calling, as far as that is known. */
  String caller() {
    return Request.getRemoteAddr(request);
  }

  @Nullable String header(String name) {
    return request.getHeaders().get(name);
  }

  byte[] body() {
    if (request.getLength() <= Limits.REQUEST_BYTES) {
      try {
        byte[] body = Request.asInputStream(request).readNBytes(Limits.REQUEST_BYTES + 1);
        if (body.length <= Limits.REQUEST_BYTES) {
          return body;
        }
      } catch (IOException e) {
        throw Problem.badRequest("the body did not arrive whole");
      }
    }
    throw new Problem(413, "the request is larger than 16 MiB; send it in parts");
  }
}
