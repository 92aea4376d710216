package dev.scheduler.cassandra;

import akka.actor.ActorSystem;
import akka.actor.setup.Setup;
import akka.stream.alpakka.cassandra.CqlSessionProvider;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.scheduler.core.port.Futures;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import scala.concurrent.ExecutionContext;

/**
 * Puts Akka Persistence on the store's keyspace and session. An actor system takes it in its setup.
 */
public final class JournalSetup extends Setup {
  private final CompletableFuture<CassandraStore> store;

  /** The store must be open by the time that an actor persists or recovers. */
  public JournalSetup(CompletableFuture<CassandraStore> store) {
    this.store = store;
  }

  public static Config config(CassandraSettings settings) {
    String keyspace = CqlIdentifier.fromInternal(settings.keyspace()).asCql(false);
    return ConfigFactory.parseMap(
            Map.of("journal.keyspace", keyspace, "snapshot.keyspace", keyspace))
        .atPath("akka.persistence.cassandra")
        .withFallback(ConfigFactory.parseResources(JournalSetup.class, "journal.conf"));
  }

  /** The plugin makes this by the name in journal.conf. */
  public static final class Provider implements CqlSessionProvider {
    private final JournalSetup journal;

    public Provider(ActorSystem system) {
      journal = system.settings().setup().get(JournalSetup.class).orElseThrow();
    }

    /** The plugin closes its session when the actor system ends, and the store outlives that. */
    @Override
    public scala.concurrent.Future<CqlSession> connect(ExecutionContext context) {
      CqlSession session = journal.store.join().session();
      InvocationHandler borrowed =
          (proxy, method, arguments) ->
              method.getName().equals("closeAsync")
                  ? Futures.done()
                  : method.invoke(session, arguments);
      return scala.concurrent.Future.successful(
          (CqlSession)
              Proxy.newProxyInstance(
                  CqlSession.class.getClassLoader(), new Class<?>[] {CqlSession.class}, borrowed));
    }
  }
}
