package dev.scheduler.core.actor.metrics;

import akka.actor.ActorRef;
import akka.actor.ActorSystem;
import akka.dispatch.Envelope;
import akka.dispatch.MailboxType;
import akka.dispatch.MessageQueue;
import akka.dispatch.ProducesMessageQueue;
import akka.dispatch.UnboundedMessageQueueSemantics;
import com.typesafe.config.Config;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** A mailbox that knows its depth, and how long the message being handled has waited. */
public final class TimedMailbox implements MailboxType, ProducesMessageQueue<TimedMailbox.Queue> {
  /**
   * The mailbox from which this thread last took a message. That is the running actor's, since a
   * thread handles a message right after taking it.
   */
  private static final ThreadLocal<Queue> LAST = new ThreadLocal<>();

  /** Akka calls this, for the class that its config names. */
  public TimedMailbox(ActorSystem.Settings settings, Config config) {}

  /** The mailbox of the actor that is running, if it is one of these. */
  static @Nullable Queue current() {
    return LAST.get();
  }

  @Override
  public MessageQueue create(Option<ActorRef> owner, Option<ActorSystem> system) {
    return new Queue();
  }

  /** One actor's messages. */
  public static final class Queue implements MessageQueue, UnboundedMessageQueueSemantics {
    private record Stamped(Envelope envelope, long atNanos) {}

    private final ConcurrentLinkedQueue<Stamped> messages = new ConcurrentLinkedQueue<>();
    private final AtomicInteger depth = new AtomicInteger();
    long enqueuedAtNanos;
    volatile boolean closed;

    @Override
    public void enqueue(ActorRef receiver, Envelope envelope) {
      depth.incrementAndGet();
      messages.add(new Stamped(envelope, System.nanoTime()));
    }

    @Override
    public @Nullable Envelope dequeue() {
      Stamped next = messages.poll();
      if (next == null) {
        return null;
      }
      depth.decrementAndGet();
      enqueuedAtNanos = next.atNanos();
      LAST.set(this);
      return next.envelope();
    }

    @Override
    public int numberOfMessages() {
      return depth.get();
    }

    @Override
    public boolean hasMessages() {
      return !messages.isEmpty();
    }

    @Override
    public void cleanUp(ActorRef owner, MessageQueue deadLetters) {
      closed = true;
      for (Stamped next = messages.poll(); next != null; next = messages.poll()) {
        deadLetters.enqueue(owner, next.envelope());
      }
    }
  }
}
