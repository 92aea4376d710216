package dev.scheduler.cassandra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.typesafe.config.ConfigFactory;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.server.local.SharedServers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** The node is reached through a relay, which moves to another loopback address as a pod would. */
class NewAddressesIT {
  @Test
  void aSessionFindsItsNodeAgainEachTimeThatItMoves() throws IOException {
    Relay relay = new Relay("127.0.0.21", 0);
    int port = relay.listener.getLocalPort();
    AtomicReference<InetAddress> address = new AtomicReference<>(relay.listener.getInetAddress());
    CassandraSettings settings =
        new CassandraSettings(
            List.of(InetSocketAddress.createUnresolved("cassandra.test", port)),
            "moving",
            "",
            Map.of(),
            ConfigFactory.empty(),
            FormatGate.NEWEST);
    try (CqlSession session = Sessions.open(settings, name -> new InetAddress[] {address.get()})) {
      for (String next : List.of("127.0.0.22", "127.0.0.23")) {
        relay.close();
        relay = new Relay(next, port);
        address.set(relay.listener.getInetAddress());

        await()
            .atMost(Duration.ofMinutes(1))
            .ignoreExceptions()
            .until(() -> session.execute("SELECT key FROM system.local").one() != null);
        assertThat(session.getMetadata().getNodes().values())
            .extracting(Node::getEndPoint)
            .singleElement()
            .asString()
            .contains(next);
      }
    } finally {
      relay.close();
    }
  }

  /** Passes connections on to the shared Cassandra. */
  private static final class Relay {
    private final int target = SharedServers.get().cassandraPort();
    private final ServerSocket listener;
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();

    private interface Work {
      void run() throws IOException;
    }

    Relay(String host, int port) throws IOException {
      listener = new ServerSocket(port, 0, InetAddress.getAllByName(host)[0]);
      inBackground(this::accept);
    }

    private void accept() throws IOException {
      while (true) {
        Socket driver = listener.accept();
        Socket node = new Socket(InetAddress.getLoopbackAddress(), target);
        sockets.addAll(List.of(driver, node));
        inBackground(() -> driver.getInputStream().transferTo(node.getOutputStream()));
        inBackground(() -> node.getInputStream().transferTo(driver.getOutputStream()));
      }
    }

    void close() throws IOException {
      listener.close();
      for (Socket socket : sockets) {
        socket.close();
      }
    }

    private static void inBackground(Work work) {
      Thread thread =
          new Thread(
              () -> {
                try {
                  work.run();
                } catch (IOException closed) {
                  // Closing its socket is how the work is ended.
                }
              });
      thread.setDaemon(true);
      thread.start();
    }
  }
}
