package dev.scheduler.core.model.flow;

import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.model.record.Child;
import dev.scheduler.core.model.record.Limits;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.record.TaskRecord;
import dev.scheduler.core.model.task.Suspensions;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Names the children of a wait, and finds those that could never run. */
public final class Children {
  /** Leaves room in an id for the rest, at any depth. */
  private static final int PARENT_ID_CHARACTERS = 100;

  private Children() {}

  /** A child with no id gets one that follows from its parent's life, the step and its place. */
  public static List<TaskKey> keys(Task parent, String step, List<Child> children) {
    String id = parent.key().id();
    ByteWriter wait =
        parent.key().write(new ByteWriter()).number(Suspensions.life(parent)).text(step);
    long hash = UUID.nameUUIDFromBytes(wait.toBytes().array()).getLeastSignificantBits();
    int kept = Math.min(id.codePointCount(0, id.length()), PARENT_ID_CHARACTERS);
    String prefix =
        id.substring(0, id.offsetByCodePoints(0, kept))
            + "."
            + Long.toUnsignedString(hash, Character.MAX_RADIX)
            + ".";
    List<TaskKey> keys = new ArrayList<>(children.size());
    for (Child child : children) {
      TaskRecord record = child.record();
      keys.add(
          new TaskKey(
              parent.key().tenant(),
              record.orderingKey(),
              record.id() != null ? record.id() : prefix + keys.size()));
    }
    return keys;
  }

  /** Why the parent would wait for ever, or have descendants too deep. Null if it would not. */
  public static @Nullable String fault(Task parent, List<TaskKey> keys, List<Child> children) {
    List<TaskKey> ancestors = new ArrayList<>(parent.flowOrNone().ancestors());
    ancestors.add(parent.key());
    if (!keys.isEmpty() && ancestors.size() > Limits.DEPTH) {
      return "its children would be more than " + Limits.DEPTH + " deep";
    }
    if ((long) keys.size() * new ByteWriter().list(ancestors, TaskKey::write).size()
        > Limits.ANCESTRY_BYTES) {
      return "its children would take more than 32 MiB to name their ancestors; use shorter ids, or fewer children in a wait";
    }
    for (int index = 0; index < keys.size(); index++) {
      TaskKey key = keys.get(index);
      for (TaskKey ancestor : ancestors) {
        String fault = conflict(key, children.get(index), ancestor);
        if (fault != null) {
          return "child %d %s its ancestor %s, so it would wait for ever"
              .formatted(index + 1, fault, Names.quote(ancestor.id()));
        }
      }
    }
    return null;
  }

  private static @Nullable String conflict(TaskKey key, Child child, TaskKey ancestor) {
    if (key.equals(ancestor)) {
      return "has the identity of";
    } else if (key.ordered() && key.orderingKey().equals(ancestor.orderingKey())) {
      return "needs the ordering key " + Names.quote(key.orderingKey()) + ", which is held by";
    }
    return child.record().after().contains(ancestor) ? "is to run after" : null;
  }
}
