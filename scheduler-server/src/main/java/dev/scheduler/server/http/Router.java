package dev.scheduler.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.actor.UnavailableException;
import dev.scheduler.core.record.Names;
import dev.scheduler.core.store.Futures;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a request's route, and answers every failure as a problem. */
final class Router extends Handler.Abstract {
  private static final Logger LOG = LoggerFactory.getLogger(Router.class);

  private record Entry(Route route, List<String> segments) {}

  private volatile List<Route> first;
  private volatile List<Entry> entries;
  private volatile boolean complete;

  Router(List<Route> first) {
    this.first = first;
    entries = entries(first.stream());
  }

  /**
   * Sets the remaining routes, in place of any earlier ones. Until then, a path with no route is
   * answered with 503.
   */
  void complete(List<Route> rest) {
    entries = entries(Stream.concat(first.stream(), rest.stream()));
    complete = true;
  }

  /** Adds to the routes that answer from the start. */
  synchronized void extend(List<Route> more) {
    first = Stream.concat(first.stream(), more.stream()).toList();
    entries = entries(first.stream());
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    // A poll may rightly wait longer than a connection may idle, and every route has its own limit.
    request.addIdleTimeoutListener(timeout -> false);
    CompletableFuture<Reply> reply;
    try {
      reply = dispatch(request, response);
    } catch (RuntimeException e) {
      reply = failedFuture(e);
    }
    Futures.listen(
        reply.exceptionally(error -> failure(Futures.cause(error))),
        answer ->
            send(answer, response, answer.status() < 400 ? callback : afterBody(request, callback)),
        callback::failed);
    return true;
  }

  static void send(Reply reply, Response response, Callback callback) {
    response.setStatus(reply.status());
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, reply.contentType());
    response.getHeaders().put("X-Content-Type-Options", "nosniff");
    if (reply.contentType().startsWith("text/html")) {
      response
          .getHeaders()
          .put(
              "Content-Security-Policy",
              "default-src 'self'; frame-ancestors 'none'; base-uri 'none'");
    }
    response.write(true, ByteBuffer.wrap(reply.body().array()), callback);
  }

  /**
   * Many clients read nothing until they have sent their whole body. Closing the connection on them
   * would turn a refusal into a broken pipe, so the rest is read and dropped.
   */
  private static Callback afterBody(Request request, Callback done) {
    // A client that waits for leave to send its body will send none.
    return request.getHeaders().contains(HttpHeader.EXPECT)
        ? done
        : Callback.from(() -> Content.Source.consumeAll(request, done), done::failed);
  }

  private static List<Entry> entries(Stream<Route> routes) {
    return routes
        .map(route -> new Entry(route, List.of(route.path().replaceFirst("/$", "").split("/", -1))))
        .toList();
  }

  private CompletableFuture<Reply> dispatch(Request request, Response response) {
    // Split before decoding, since an id may hold a slash.
    String path = requireNonNullElse(request.getHttpURI().getPath(), "");
    String[] segments =
        (path.endsWith("/") ? path.substring(0, path.length() - 1) : path).split("/", -1);
    String method = request.getMethod().equals("HEAD") ? "GET" : request.getMethod();
    boolean wasComplete = complete;
    List<String> allowed = new ArrayList<>();
    for (Entry entry : entries) {
      Map<String, String> variables = match(entry.segments(), segments);
      if (variables != null && entry.route().method().equals(method)) {
        return entry
            .route()
            .handler()
            .apply(new Exchange(request, variables, entry.route().parameters()));
      } else if (variables != null) {
        allowed.add(entry.route().method());
      }
    }
    if (!allowed.isEmpty()) {
      response.getHeaders().put(HttpHeader.ALLOW, String.join(", ", allowed));
      throw new Problem(405, "this path takes " + String.join(" or ", allowed));
    }
    throw wasComplete
        ? new Problem(
            404, "there is no route " + Names.quote(path) + "; GET /v1/tasks lists the tasks")
        : new Problem(503, "this instance is starting");
  }

  private static @Nullable Map<String, String> match(List<String> pattern, String[] segments) {
    if (pattern.size() != segments.length) {
      return null;
    }
    Map<String, String> variables = new HashMap<>();
    for (int i = 0; i < segments.length; i++) {
      String expected = pattern.get(i);
      if (expected.startsWith("{")) {
        variables.put(expected.substring(1, expected.length() - 1), segments[i]);
      } else if (!expected.equals(segments[i])) {
        return null;
      }
    }
    variables.replaceAll(
        (name, raw) ->
            Problem.checking(name, () -> URLDecoder.decode(raw.replace("+", "%2B"), UTF_8)));
    return variables;
  }

  private static Reply failure(Throwable error) {
    if (error instanceof Problem problem) {
      return problem.reply();
    } else if (error instanceof UnavailableException) {
      return Reply.problem(503, error.getMessage() + "; try again");
    } else if (error instanceof TimeoutException) {
      return Reply.problem(
          503,
          "a partition did not answer in time, as when it is behind its topic or Cassandra is slow; try again");
    } else if (error instanceof HttpException http) {
      return Reply.problem(http.getCode(), String.valueOf(http.getReason()));
    }
    LOG.error("A request failed", error);
    return Reply.problem(500, "an internal error; the instance's log has it");
  }
}
