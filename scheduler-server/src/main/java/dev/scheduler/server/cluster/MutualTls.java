package dev.scheduler.server.cluster;

import akka.remote.artery.tcp.SSLEngineProvider;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import scala.Option;

/**
 * Has both ends of a link between instances show a certificate. The authority's signature makes a
 * member, whatever name the certificate has, since instances' addresses come and go.
 */
record MutualTls(Supplier<SSLContext> context) implements SSLEngineProvider {
  @Override
  public SSLEngine createServerSSLEngine(String host, int port) {
    SSLEngine engine = context.get().createSSLEngine(host, port);
    engine.setUseClientMode(false);
    engine.setNeedClientAuth(true);
    return engine;
  }

  @Override
  public SSLEngine createClientSSLEngine(String host, int port) {
    SSLEngine engine = context.get().createSSLEngine(host, port);
    engine.setUseClientMode(true);
    return engine;
  }

  @Override
  public Option<Throwable> verifyClientSession(String host, SSLSession session) {
    return Option.empty();
  }

  @Override
  public Option<Throwable> verifyServerSession(String host, SSLSession session) {
    return Option.empty();
  }
}
