package dev.scheduler.core.actor;

import akka.actor.ActorRef;
import akka.actor.ActorSystem;
import akka.dispatch.Envelope;
import akka.dispatch.MailboxType;
import akka.dispatch.MessageQueue;
import akka.dispatch.ProducesMessageQueue;
import akka.dispatch.UnboundedMailbox;
import com.typesafe.config.Config;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import scala.Option;

/** The mailbox of every actor in a test. It drops the messages that its system's test picks. */
public final class LossyMailbox implements MailboxType, ProducesMessageQueue<LossyMailbox.Queue> {
  static final Map<String, Predicate<Object>> LOSSES = new ConcurrentHashMap<>();

  public LossyMailbox(ActorSystem.Settings settings, Config config) {}

  @Override
  public MessageQueue create(Option<ActorRef> owner, Option<ActorSystem> system) {
    return new Queue(system.get().name());
  }

  public static final class Queue extends UnboundedMailbox.MessageQueue {
    private static final long serialVersionUID = 1;

    private final String system;

    Queue(String system) {
      this.system = system;
    }

    @Override
    public void enqueue(ActorRef receiver, Envelope envelope) {
      if (!LOSSES.getOrDefault(system, message -> false).test(envelope.message())) {
        super.enqueue(receiver, envelope);
      }
    }
  }
}
