package dev.scheduler.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.port.Futures;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DeadInstancesTest {
  private final Set<String> silent = new HashSet<>();
  private final List<String> removed = new ArrayList<>();
  private final DeadInstances watch =
      new DeadInstances(
          unheard -> silent,
          address -> {
            removed.add(address);
            return Futures.done();
          });

  @Test
  void anInstanceThatOnlyPausesStaysInTheGroup() throws IOException {
    try (ServerSocket paused = listen()) {
      silent.add(address(paused));

      watch.look();
    }

    assertThat(removed).isEmpty();
  }

  @Test
  void oneWhoseProcessIsGoneIsRemovedOnce() throws IOException {
    ServerSocket gone = listen();
    gone.close();
    silent.add(address(gone));

    watch.look();
    watch.look();

    assertThat(removed).containsExactly(address(gone));
  }

  private static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
  }

  private static String address(ServerSocket socket) {
    return "akka://scheduler@127.0.0.1:" + socket.getLocalPort();
  }
}
