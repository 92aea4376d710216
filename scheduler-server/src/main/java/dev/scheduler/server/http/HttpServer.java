package dev.scheduler.server.http;

import java.util.List;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Jetty, set up for the API. */
public final class HttpServer implements AutoCloseable {
  private static final int SPARE_THREADS = 100;

  private final Server jetty;
  private final ServerConnector connector;
  private final Router router;

  /** Starts listening, with the routes that need nothing else to be up. */
  public HttpServer(String host, HttpSettings settings, List<Route> first) {
    HttpSettings.Capacity capacity = settings.capacity();
    // A submission may hold its thread while Kafka's buffer is full, and workers must still find
    // one.
    QueuedThreadPool threads =
        new QueuedThreadPool(Admission.withReserve(capacity.calls()) + SPARE_THREADS, 4);
    threads.setName("http");
    jetty = new Server(threads);
    HttpConfiguration configuration = new HttpConfiguration();
    configuration.setSendServerVersion(false);
    configuration.setRequestHeaderSize(16 * 1024);
    // Ids in paths hold any character, and no path is ever mapped to a file.
    configuration.setUriCompliance(UriCompliance.UNSAFE);
    HttpConnectionFactory http = new HttpConnectionFactory(configuration);
    http.setInputBufferSize(64 * 1024);
    if (settings.tls() == null) {
      connector = new ServerConnector(jetty, http);
    } else {
      SslContextFactory.Server tls = new SslContextFactory.Server();
      tls.setSslContext(settings.tls().get());
      settings.tls().onChange(renewed -> reload(tls, renewed));
      // Probes and scrapers call an instance by its address, which its certificate need not name.
      configuration.addCustomizer(new SecureRequestCustomizer(false));
      connector = new ServerConnector(jetty, tls, http);
    }
    connector.setIdleTimeout(capacity.clientTimeout().toMillis());
    connector.setHost(host);
    connector.setPort(settings.port());
    connector.setAcceptQueueSize(1024);
    jetty.addConnector(connector);
    jetty.addBean(new NetworkConnectionLimit(capacity.connections(), connector));
    router = new Router(settings);
    router.extend(first);
    HeaderDeadline deadline = new HeaderDeadline(router, capacity.clientTimeout());
    connector.addEventListener(deadline);
    jetty.setHandler(deadline);
    jetty.setErrorHandler(
        (request, response, callback) -> {
          // Jetty hangs up after a request it cannot parse. A client that is not told so loses the
          // next request that it sends on the connection.
          response.getHeaders().put(HttpFields.CONNECTION_CLOSE);
          Router.send(
              Reply.problem(
                  response.getStatus(),
                  String.valueOf(request.getAttribute(ErrorHandler.ERROR_MESSAGE))),
              response,
              callback);
          return true;
        });
    try {
      jetty.start();
    } catch (Exception e) {
      throw new IllegalStateException("HTTP cannot listen on " + host + ":" + settings.port(), e);
    }
  }

  /** Connections that are open keep the old certificate. */
  private static void reload(SslContextFactory tls, SSLContext renewed) {
    try {
      tls.reload(factory -> factory.setSslContext(renewed));
    } catch (Exception e) {
      throw new IllegalStateException("HTTPS cannot use it: " + e, e);
    }
  }

  public int port() {
    return connector.getLocalPort();
  }

  public List<Route> routes() {
    return router.routes();
  }

  public void serveEarly(List<Route> more) {
    router.extend(more);
  }

  public void serve(List<Route> rest) {
    router.complete(rest);
  }

  @Override
  public void close() throws Exception {
    jetty.stop();
  }
}
