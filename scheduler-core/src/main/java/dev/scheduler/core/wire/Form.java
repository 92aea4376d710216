package dev.scheduler.core.wire;

import dev.scheduler.core.bytes.MalformedException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes one record apart and puts it together, or finds the constants of one enum. */
record Form(
    int number, Class<?> type, List<Method> accessors, @Nullable Constructor<?> constructor) {
  private static final Map<Class<?>, Object> ABSENT =
      Map.of(boolean.class, false, int.class, 0, long.class, 0L);

  static Form of(int number, Class<?> type) {
    if (!type.isRecord()) {
      return new Form(number, type, List.of(), null);
    }
    List<Method> accessors =
        Arrays.stream(type.getRecordComponents()).map(RecordComponent::getAccessor).toList();
    try {
      return new Form(
          number,
          type,
          accessors,
          type.getConstructor(
              accessors.stream().map(Method::getReturnType).toArray(Class<?>[]::new)));
    } catch (NoSuchMethodException e) {
      throw new IllegalArgumentException(type + " is not public", e);
    }
  }

  List<@Nullable Object> componentsOf(Object value) {
    List<@Nullable Object> components = new ArrayList<>(accessors.size());
    try {
      for (Method accessor : accessors) {
        components.add(accessor.invoke(value));
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    return components;
  }

  Object make(List<@Nullable Object> components) {
    if (constructor == null) {
      throw new MalformedException(type.getSimpleName() + " is no record");
    }
    @Nullable Object[] arguments = new Object[accessors.size()];
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] =
          i < components.size() ? components.get(i) : ABSENT.get(accessors.get(i).getReturnType());
    }
    try {
      return constructor.newInstance(arguments);
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      throw new MalformedException(
          "the components do not make a " + type.getSimpleName() + ": " + e);
    }
  }

  Object choice(String name) {
    for (Object constant : type.isEnum() ? type.getEnumConstants() : new Object[0]) {
      if (((Enum<?>) constant).name().equals(name)) {
        return constant;
      }
    }
    throw new MalformedException(type.getSimpleName() + " has no such constant");
  }
}
