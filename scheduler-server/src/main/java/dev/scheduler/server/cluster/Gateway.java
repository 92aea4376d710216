package dev.scheduler.server.cluster;

import akka.actor.typed.ActorRef;
import akka.actor.typed.ActorRefResolver;
import akka.actor.typed.ActorSystem;
import akka.actor.typed.Behavior;
import akka.actor.typed.Props;
import akka.actor.typed.javadsl.Behaviors;
import akka.cluster.typed.Cluster;
import dev.scheduler.core.actor.metrics.Meters;
import dev.scheduler.core.actor.routing.Network;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.wire.Message;
import dev.scheduler.core.wire.Wire;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The network on Akka's remoting: one actor on each instance, which takes frames of bytes. */
final class Gateway implements Network {
  private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);
  private static final String NAME = "Gateway";

  private final Cluster cluster;
  private final ActorRefResolver resolver;
  private final String self;
  private final Meters meters;
  private final Map<String, ActorRef<byte[]>> gateways = new HashMap<>();
  private final Frames frames = new Frames();
  private volatile BiConsumer<String, Message> receiver = (sender, message) -> {};
  private long sent;

  Gateway(ActorSystem<?> system, Meters meters) {
    this.meters = meters;
    cluster = Cluster.get(system);
    resolver = ActorRefResolver.get(system);
    self = cluster.selfMember().address().toString();
    system.systemActorOf(Behaviors.<byte[]>receiveMessage(this::receive), NAME, Props.empty());
  }

  @Override
  public String self() {
    return self;
  }

  @Override
  public Set<String> members() {
    Set<String> others = new HashSet<>();
    cluster.state().getMembers().forEach(member -> others.add(member.address().toString()));
    others.remove(self);
    return others;
  }

  @Override
  public void send(String address, Message message) {
    Bytes bytes = Wire.write(message);
    meters.sentBytes.increment(bytes.length());
    synchronized (gateways) {
      if (!gateways.containsKey(address)) {
        gateways.keySet().retainAll(members());
      }
      ActorRef<byte[]> gateway =
          gateways.computeIfAbsent(
              address, any -> resolver.resolveActorRef(address + "/system/" + NAME));
      Frames.cut(self, ++sent, bytes).forEach(gateway::tell);
    }
  }

  @Override
  public void listen(BiConsumer<String, Message> newReceiver) {
    receiver = newReceiver;
  }

  private Behavior<byte[]> receive(byte[] frame) {
    meters.receivedBytes.increment(frame.length);
    try {
      frames
          .join(frame)
          .ifPresent(joined -> receiver.accept(joined.sender(), Wire.read(joined.message())));
    } catch (RuntimeException e) {
      LOG.warn("A message from another instance is dropped", e);
    }
    return Behaviors.same();
  }
}
