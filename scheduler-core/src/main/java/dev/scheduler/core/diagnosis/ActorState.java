package dev.scheduler.core.diagnosis;

/** A live actor. Its path runs from the Guardian, as in {@code Guardian/Pool-pdf/Slave-host-1}. */
public record ActorState(
    String instance, String path, int mailbox, long handled, long busyMicros) {}
