package dev.scheduler.core.actor.routing;

import dev.scheduler.core.wire.Message;
import java.util.Set;
import java.util.function.BiConsumer;

/** Carries messages between instances, in order as a rule, and with no promise that they arrive. */
public interface Network {
  /** This instance's own address, which no other running instance has. */
  String self();

  /** The addresses of the cluster's other members. */
  Set<String> members();

  void send(String address, Message message);

  /** Gives each message that arrives from now on, with its sender's address, to the receiver. */
  void listen(BiConsumer<String, Message> receiver);
}
