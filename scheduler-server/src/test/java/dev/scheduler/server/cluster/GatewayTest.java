package dev.scheduler.server.cluster;

import static org.awaitility.Awaitility.await;

import akka.actor.typed.ActorSystem;
import akka.actor.typed.javadsl.Behaviors;
import akka.cluster.typed.Cluster;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.scheduler.core.actor.metrics.Meters;
import dev.scheduler.core.wire.Message;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GatewayTest {
  private final ActorSystem<Void> sender = system();
  private final ActorSystem<Void> receiver = system();

  @AfterEach
  void stop() {
    sender.terminate();
    receiver.terminate();
  }

  /** The others go on sending to an instance that restarts, also before its gateway exists. */
  @Test
  void messagesThatCameTooEarlyDoNotCostTheLaterOnes() {
    Meters meters =
        new Meters(
            "here", new SimpleMeterRegistry(), (partition, event, task) -> {}, Clock.systemUTC());
    Gateway from = new Gateway(sender, meters);
    String address = Cluster.get(receiver).selfMember().address().toString();
    Set<Long> received = ConcurrentHashMap.newKeySet();
    AtomicLong sent = new AtomicLong();
    Runnable send = () -> from.send(address, new Message.Refusal(sent.incrementAndGet(), ""));
    sendUntil(send, () -> sent.get() > 50);

    new Gateway(receiver, meters)
        .listen((peer, message) -> received.add(((Message.Refusal) message).id()));

    // By then Akka has had several turns to advertise short names for the actors.
    sendUntil(send, () -> received.stream().anyMatch(id -> id > 300));
  }

  private static void sendUntil(Runnable send, BooleanSupplier done) {
    await()
        .atMost(Duration.ofSeconds(30))
        .pollInterval(Duration.ofMillis(10))
        .until(
            () -> {
              send.run();
              return done.getAsBoolean();
            });
  }

  private static ActorSystem<Void> system() {
    Config config =
        ConfigFactory.parseString(
                """
        akka.cluster.downing-provider-class = ""
        akka.remote.artery.canonical { hostname = "127.0.0.1", port = 0 }
        akka.remote.artery.advanced.compression.actor-refs.advertisement-interval = 300ms
        """)
            .withFallback(ConfigFactory.parseResources(Node.class, "akka.conf"));
    return ActorSystem.create(Behaviors.empty(), "gateways", ConfigFactory.load(config));
  }
}
