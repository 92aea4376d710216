package dev.scheduler.core.model.task;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;

/**
 * One task's place in a wait of another, to which its end is reported.
 *
 * @param gathering the {@linkplain Gathering#number number} of that wait
 * @param round its {@linkplain Gathering#round round}
 */
public record Watch(TaskKey waiter, long gathering, long round, int index) {
  public static Watch read(ByteReader in) {
    return new Watch(TaskKey.read(in), in.number(), in.number(), in.smallNumber());
  }

  public ByteWriter write(ByteWriter out) {
    return waiter.write(out).number(gathering).number(round).number(index);
  }
}
